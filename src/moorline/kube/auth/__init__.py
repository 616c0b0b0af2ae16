"""Logins that take a program or a request. Each is imported only by a kubeconfig that asks for it.

`exec_plugin` runs a credential plugin. `oidc` and `gcp` are the `auth-provider`s, and `saved_tokens` writes back to
the kubeconfig.
"""
