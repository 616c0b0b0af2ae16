// Command ssa applies a YAML file with Flux's server-side apply package.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"github.com/fluxcd/pkg/ssa/utils"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the cluster to apply to")
	namespace := flag.String("n", "default", "the namespace to apply in")
	file := flag.String("f", "", "the YAML file to apply")
	workers := flag.Int("workers", 1, "how many objects to apply at once")
	flag.Parse()
	if err := apply(*kubeconfig, *namespace, *file, *workers); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func apply(kubeconfig, namespace, file string, workers int) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1 // No client-side rate limit.
	kube, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	input, err := os.Open(file)
	if err != nil {
		return err
	}
	defer input.Close()
	objects, err := utils.ReadObjects(input)
	if err != nil {
		return err
	}
	for _, object := range objects {
		object.SetNamespace(namespace)
	}
	if err := normalize.UnstructuredList(objects); err != nil {
		return err
	}
	// No status poller, since nothing waits for readiness.
	manager := ssa.NewResourceManager(kube, nil, ssa.Owner{Field: "flux-ssa", Group: "example.com"})
	// ApplyAll writes one object at a time, so Apply in several goroutines is the faster way.
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(workers)
	for _, object := range objects {
		group.Go(func() error {
			return retry.OnError(retry.DefaultRetry, isTransient, func() error {
				change, err := manager.Apply(ctx, object, ssa.DefaultApplyOptions())
				if err == nil {
					fmt.Println(change)
				}
				return err
			})
		})
	}
	return group.Wait()
}

// Two creates at once can draw the same address, and the server then refuses one of them.
func isTransient(err error) bool {
	return errors.IsConflict(err) || errors.IsInternalError(err)
}
