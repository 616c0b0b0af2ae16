"""A plain aiohttp client: POST or PATCH each line of a file, concurrently, and check only the status.

python benchmarks/bare_client.py SANDBOX_KUBECONFIG NAMESPACE JSON_LINES WORKERS METHOD
"""

import asyncio
import base64
import json
import ssl
import sys
from pathlib import Path

import aiohttp


async def write(kubeconfig: str, namespace: str, file: str, workers: str, method: str) -> None:
    config = json.loads(Path(kubeconfig).read_text())
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
    url = f"{cluster['server']}/api/v1/namespaces/{namespace}/services"
    content_type = "application/json" if method == "POST" else "application/merge-patch+json"
    headers = {"Authorization": f"Bearer {user['token']}", "Content-Type": content_type}
    bodies = iter(Path(file).read_bytes().splitlines())

    async with aiohttp.ClientSession(headers=headers) as session:

        async def work() -> None:
            for body in bodies:
                target = url if method == "POST" else f"{url}/{json.loads(body)['metadata']['name']}"
                # Two creates at once can draw the same address, and the server then refuses one of them.
                for tries_left in reversed(range(8)):
                    async with session.request(method, target, data=body, ssl=tls) as response:
                        await response.read()
                    if response.status not in (409, 429, 500) or not tries_left:
                        break
                response.raise_for_status()

        await asyncio.gather(*(work() for _ in range(int(workers))))


if __name__ == "__main__":
    asyncio.run(write(*sys.argv[1:]))
