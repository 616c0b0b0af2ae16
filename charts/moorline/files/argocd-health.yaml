# Argo CD's health checks for Moorline's resources, as a patch for its ConfigMap:
#   kubectl -n argocd patch configmap argocd-cm --type=merge --patch-file argocd-health.yaml
data:
  resource.customizations.health.moorline.dev_ManagedService: &check |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Moorline's operator to see this generation"}
    end
    local health = {status = "Progressing", message = "Waiting for Moorline's operator"}
    for _, condition in ipairs(status.conditions or {}) do
      local message = (condition.reason or "") .. ": " .. (condition.message or "")
      local holds = condition.status == "True"
      if condition.type == "Reconciling" and holds then
        -- Even if it is Stalled too: the object that it lacks may come later in the same sync.
        return {status = "Progressing", message = message}
      elseif condition.type == "Stalled" and holds then
        health = {status = "Degraded", message = message}
      elseif condition.type == "Suspended" and holds then
        health = {status = "Suspended", message = message}
      elseif condition.type == "Ready" and health.status ~= "Degraded" then
        health = {status = holds and "Healthy" or "Progressing", message = message}
      end
    end
    return health
  resource.customizations.health.moorline.dev_ServiceOverride: *check
  resource.customizations.health.moorline.dev_ClusterServiceOverride: *check
