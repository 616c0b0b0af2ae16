"""The `gcp` auth-provider. kubectl dropped it in 1.26, so the large package that it needs is an extra."""

import os

from moorline.kube.kubeconfig import KubeContext
from moorline.meta.errors import MoorlineError


def gcp_authorization(kube_context: KubeContext) -> str:
    try:
        from kubernetes import client, config
    except ImportError:
        raise MoorlineError(
            f"context {kube_context.name} uses the gcp auth-provider; install gke-gcloud-auth-plugin and run "
            "`gcloud container clusters get-credentials` again, or install Moorline with its gcp extra"
        ) from None
    settings = client.Configuration()
    # From the files, so that a refreshed token is saved.
    config.load_kube_config(os.pathsep.join(map(str, kube_context.paths)), kube_context.name, settings)
    if not settings.api_key:
        raise ValueError("its auth-provider gave no token")
    return str(next(iter(settings.api_key.values())))
