"""What a container runtime would make of a pod's spec: a bubblewrap command, and the files of its volumes."""

import os
import re
import subprocess

from moorline.meta.paths import get_nested
from tests.support.cluster import Cluster

# A field that is in neither list fails the test, so that a change to the chart is never passed by unnoticed.
HONOURED = {
    "pod": "containers volumes securityContext serviceAccount serviceAccountName automountServiceAccountToken "
    "enableServiceLinks hostNetwork nodeName restartPolicy terminationGracePeriodSeconds",
    "container": "name image command args env ports volumeMounts securityContext readinessProbe livenessProbe "
    "lifecycle",
    "security": "runAsUser runAsGroup runAsNonRoot fsGroup readOnlyRootFilesystem allowPrivilegeEscalation "
    "capabilities",
}
NOT_HONOURED = {
    "pod": "affinity dnsPolicy nodeSelector preemptionPolicy priority schedulerName tolerations "
    "topologySpreadConstraints",
    "container": "imagePullPolicy resources terminationMessagePath terminationMessagePolicy",
    "security": "seccompProfile",
}


def in_image(image, *command):
    """The output of one of the image's programs, outside any pod."""
    sandboxed = ("bwrap", "--ro-bind", image.root, "/", "--dev", "/dev", "--unshare-all", "--clearenv")
    variables = [word for each in image.config["Env"] for word in ("--setenv", *each.split("=", 1))]
    done = subprocess.run([*sandboxed, *variables, *command], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Container:
    """The only container of a pod."""

    def __init__(self, sandbox, pod, images, folder):
        (self.spec,) = pod["spec"]["containers"]
        self._pod, self._folder = pod, folder
        self._cluster = Cluster(sandbox, pod["metadata"]["namespace"])
        self._image = {image.reference: image for image in images}[self.spec["image"]]
        self._security = pod["spec"].get("securityContext", {}) | self.spec.get("securityContext", {})
        for part, fields in (("pod", pod["spec"]), ("container", self.spec), ("security", self._security)):
            unknown = fields.keys() - {*HONOURED[part].split(), *NOT_HONOURED[part].split()}
            assert not unknown, f"tests/image/container.py does not know the {part} fields {sorted(unknown)}"
        user, _, group = self._image.config.get("User", "0").partition(":")
        if "runAsUser" in self._security:
            user, group = self._security["runAsUser"], 0  # The image's group goes with the image's user.
        self._user, self._group = int(user), int(self._security.get("runAsGroup", group or 0))
        assert self._user or not self._security.get("runAsNonRoot"), "runAsNonRoot is set, and the user is root"

    def port(self, name_or_number):
        named = {port.get("name"): port["containerPort"] for port in self.spec.get("ports", ())}
        return named.get(name_or_number, name_or_number)

    def command(self, info_descriptor):
        """Bubblewrap writes the id of the container's process 1 to `info_descriptor`."""
        variables = self._variables()
        program = self.spec.get("command") or self._image.config["Entrypoint"]
        arguments = self.spec.get("args") or ([] if "command" in self.spec else self._image.config.get("Cmd", []))
        words = [re.sub(r"\$\((\w+)\)", lambda found: variables.get(found[1], found[0]), each) for each in arguments]
        # The pods of an image share one copy of its files.
        assert self._security.get("readOnlyRootFilesystem"), "only a read-only root can be run here"
        return [
            *("bwrap", "--bind", self._image.root, "/", "--proc", "/proc", "--dev", "/dev"),
            *(word for mount in self.spec.get("volumeMounts", ()) for word in self._mount(mount)),
            *("--remount-ro", "/", "--chdir", self._image.config.get("WorkingDir") or "/"),
            *("--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-uts", "--hostname", variables["HOSTNAME"]),
            *("--new-session", "--info-fd", info_descriptor, "--clearenv"),
            *(word for pair in variables.items() for word in ("--setenv", *pair)),
            *self._change_user(),
            *program,
            *words,
        ]

    def _change_user(self):
        """Not by a user namespace, in which the image's files would belong to the pod's user."""
        assert self._security.get("capabilities") == {"drop": ["ALL"]}, "only a pod with no capability can be run here"
        assert self._security.get("allowPrivilegeEscalation") is False, "bubblewrap never allows that"
        groups = f"--groups={self._security['fsGroup']}" if "fsGroup" in self._security else "--clear-groups"
        identity = (f"--reuid={self._user}", f"--regid={self._group}", groups)
        return "setpriv", *identity, "--bounding-set=-all", "--inh-caps=-all", "--"

    def _variables(self):
        variables = dict(each.split("=", 1) for each in self._image.config["Env"])
        # A runtime gives HOME=/ to a user with no passwd entry. Any user but the image's gets the harder case: none.
        if self._image.config["User"].startswith(f"{self._user}:"):
            variables.setdefault("HOME", "/")
        variables["HOSTNAME"] = self._pod["metadata"]["name"]
        linked = self._cluster.list() if self._pod["spec"]["enableServiceLinks"] else []
        for service in (Cluster(self._cluster.sandbox, "default").get("kubernetes"), *linked):
            name = service["metadata"]["name"].upper().replace("-", "_")
            host, port = service["spec"]["clusterIP"], str(service["spec"]["ports"][0]["port"])
            variables |= {f"{name}_SERVICE_HOST": host, f"{name}_SERVICE_PORT": port}
            variables[f"{name}_PORT"] = f"tcp://{host}:{port}"
        for each in self.spec.get("env", ()):
            variables[each["name"]] = self._field(each["valueFrom"]) if "valueFrom" in each else each.get("value", "")
        return variables

    def _field(self, source):
        return get_nested(self._pod, *source["fieldRef"]["fieldPath"].split("."))

    def _mount(self, mount):
        volume = next(each for each in self._pod["spec"]["volumes"] if each["name"] == mount["name"])
        # /var/run is a link, which has to be followed within the image.
        path = in_image(self._image, "realpath", "--canonicalize-missing", mount["mountPath"]).strip()
        if "emptyDir" in volume:
            limit = volume["emptyDir"].get("sizeLimit")
            size = ("--size", int(limit.removesuffix("Mi")) << 20) if limit else ()
            return *size, "--perms", "0777", "--tmpfs", path
        folder = self._folder / volume["name"]
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
        for source in volume["projected"]["sources"]:
            self._project(source, folder, volume["projected"]["defaultMode"])
        return "--dir", path, "--ro-bind", folder, path  # Without --dir, only root could enter the folders above it.

    def _project(self, source, folder, mode):
        ((kind, wanted),) = source.items()
        owner = 0
        if kind == "serviceAccountToken":
            files = {wanted["path"]: self._token(wanted["expirationSeconds"])}
            if "runAsUser" in self._security:
                owner, mode = self._user, 0o600
        elif kind == "configMap":
            data = self._cluster.get(wanted["name"], "configmaps")["data"]
            files = {item["path"]: data[item["key"]] for item in wanted["items"]}
        else:
            files = {item["path"]: self._field(item) for item in source["downwardAPI"]["items"]}
        for name, text in files.items():
            (folder / name).write_text(text)
            (folder / name).chmod(mode)
            os.chown(folder / name, owner, self._security.get("fsGroup", 0))

    def _token(self, seconds):
        """It is bound to the pod, and so stops working when the pod is gone."""
        metadata = self._pod["metadata"]
        bound = {"apiVersion": "v1", "kind": "Pod", "name": metadata["name"], "uid": metadata["uid"]}
        request = {"spec": {"expirationSeconds": seconds, "boundObjectRef": bound}}
        path = f"serviceaccounts/{self._pod['spec']['serviceAccountName']}/token"
        return self._cluster.create(request, path)["status"]["token"]
