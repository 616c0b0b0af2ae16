package main

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	applymetav1 "k8s.io/client-go/applyconfigurations/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type reconciler struct{ client.Client }

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	resource := &ManagedService{}
	if err := r.Get(ctx, request.NamespacedName, resource); err != nil || resource.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	service := applycorev1.Service(resource.Name, resource.Namespace)
	if err := json.Unmarshal(resource.Spec.Template.Raw, service); err != nil {
		return ctrl.Result{}, err
	}
	service.WithOwnerReferences(applymetav1.OwnerReference().
		WithAPIVersion(groupVersion.String()).WithKind("ManagedService").
		WithName(resource.Name).WithUID(resource.UID).
		WithController(true).WithBlockOwnerDeletion(true))

	isObserved := resource.Status.ObservedGeneration == resource.Generation
	if isObserved && r.isApplied(ctx, request.NamespacedName, service) {
		return ctrl.Result{}, nil
	}
	if err := r.Apply(ctx, service, client.FieldOwner("go-operator"), client.ForceOwnership); err != nil || isObserved {
		return ctrl.Result{}, err
	}
	before := resource.DeepCopy()
	resource.Status.ObservedGeneration = resource.Generation
	meta.SetStatusCondition(&resource.Status.Conditions, metav1.Condition{
		Type:               "Ready",
		Status:             metav1.ConditionTrue,
		Reason:             "Applied",
		Message:            "the Service is applied",
		ObservedGeneration: resource.Generation,
	})
	return ctrl.Result{}, r.Status().Patch(ctx, resource, client.MergeFrom(before))
}

// isApplied reports whether the cached Service has every field that is wanted. In doubt it says no.
func (r reconciler) isApplied(ctx context.Context, key client.ObjectKey, wanted *applycorev1.ServiceApplyConfiguration) bool {
	live, fields := &corev1.Service{}, applycorev1.Service(key.Name, key.Namespace)
	if r.Get(ctx, key, live) != nil {
		return false
	}
	text, err := json.Marshal(live)
	return err == nil && json.Unmarshal(text, fields) == nil && equality.Semantic.DeepDerivative(wanted, fields)
}
