"""Fetches the programs that the traffic checks need, while there is still a network to fetch them from."""

from moorline.sandbox import binaries

if __name__ == "__main__":
    binaries.control_plane(binaries.DEFAULT_VERSION, print)
    for name in ("kubectl", "kube-proxy"):
        binaries.tool(name, progress=print)
