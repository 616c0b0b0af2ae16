{{/*
The values as JSON. `helm upgrade --reuse-values` renders with the defaults of the chart that was installed first, so
those that it lacked are repeated here. A test compares them with values.yaml.
*/}}
{{- define "moorline.values" -}}
{{- $values := include "moorline.laterDefaults" . | fromYaml -}}
{{- /* With this chart's own defaults, a field that is absent has been set to null. */ -}}
{{- if .Values.valuesVersion -}}
{{- $values = omit $values "podSecurityContext" "securityContext" -}}
{{- end -}}
{{- mergeOverwrite $values (toJson .Values | fromJson) | toJson -}}
{{- end -}}

{{- define "moorline.laterDefaults" -}}
webhook: {port: 9443}
httpPort: 8080
serviceAccount: {create: true}
rbac: {aggregateToView: true, aggregateToEdit: false}
prometheusRule: {enabled: false}
podSecurityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
{{- end -}}

{{/*
The port that the operator listens on, which a flag in extraArgs can move as well.
Takes the root, the flag, and the name, setting and default of the value.
*/}}
{{- define "moorline.port" -}}
{{- $flag := index . 1 -}}
{{- $name := index . 2 -}}
{{- $set := index . 3 | int | toString -}}
{{- $port := $set -}}
{{- $arguments := (index . 0).Values.extraArgs | default list -}}
{{- range $place, $argument := $arguments -}}
{{- if eq $argument $flag -}}
{{- $port = index (append $arguments "") (add1 $place) -}}
{{- else if regexMatch (printf "^%s[= ]" $flag) $argument -}}
{{- $port = trimPrefix (print $flag "=") $argument -}}
{{- end -}}
{{- end -}}
{{- if not (and (regexMatch "^[1-9][0-9]{0,4}$" $port) (le (atoi $port) 65535)) -}}
{{- fail (printf "extraArgs: %s has %q, which is not a port that the chart can target; remove the flag and set %s" $flag $port $name) -}}
{{- end -}}
{{- if not (has $set (list $port (index . 4 | toString))) -}}
{{- fail (printf "extraArgs: %s is %s, but %s is %s; remove the flag" $flag $port $name $set) -}}
{{- end -}}
{{- $port -}}
{{- end -}}

{{/* `helm upgrade --reuse-values` keeps a null, and the API server would read it as a quantity of 0. */}}
{{- define "moorline.resources" -}}
{{- $resources := deepCopy (.Values.resources | default dict) -}}
{{- range $group := list "requests" "limits" -}}
{{- range $name, $quantity := get $resources $group | default dict -}}
{{- if kindIs "invalid" $quantity }}{{ $_ := unset (get $resources $group) $name }}{{ end -}}
{{- end -}}
{{- end -}}
{{- toJson $resources -}}
{{- end -}}
