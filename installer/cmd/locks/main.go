// Command locks generates or verifies the locks in assets/locks. See `make locks`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"metalready/installer/lockgen"
	"metalready/installer/stack"
	"metalready/probes/base/stored"
)

func main() {
	only := flag.String("only", "", "handle only the locks whose names contain this")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Arg(0), *only)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, action, only string) error {
	work := map[string]func(context.Context, lockgen.Tools, lockgen.Spec) (string, error){"generate": generate, "verify": verify}[action]
	if work == nil {
		return errors.New("usage: locks [-only TEXT] generate|verify")
	}
	tools, err := lockgen.FindTools(ctx)
	if err != nil {
		return err
	}
	specs, err := lockgen.Specs()
	failures := []error{err}
	for _, spec := range specs {
		if !strings.Contains(spec.Name, only) {
			continue
		}
		if result, err := work(ctx, tools, spec); err != nil {
			failures = append(failures, fmt.Errorf("FAIL %s: %w", spec.Name, err))
		} else {
			fmt.Printf("ok   %s: %s\n", spec.Name, result)
		}
	}
	return errors.Join(failures...)
}

func generate(ctx context.Context, tools lockgen.Tools, spec lockgen.Spec) (string, error) {
	lock, err := tools.Generate(ctx, spec)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d files", len(lock.Files())), stored.Write(filepath.Join("assets", "locks", spec.Name), lock)
}

func verify(ctx context.Context, tools lockgen.Tools, spec lockgen.Spec) (string, error) {
	lock, err := stack.LoadLock(spec.Name)
	if err != nil {
		return "", err
	}
	return tools.Verify(ctx, spec, lock)
}
