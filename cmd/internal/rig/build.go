package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// Checkout returns the root of the pimux source tree.
var Checkout = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return "", fmt.Errorf("find the pimux checkout: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
})

// racing reports whether this program has the race detector. The binary under test then gets it too.
func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// binDir is a lasting place for the binary, so that a run with no change to the source links nothing.
func binDir(checkout string) string {
	if racing() {
		return filepath.Join(checkout, "bin", "race")
	}
	return filepath.Join(checkout, "bin", "test")
}

var build = sync.OnceValues(func() (string, error) {
	checkout, err := Checkout()
	if err != nil {
		return "", err
	}
	dir := binDir(checkout)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, ".lock")) // go test runs packages side by side
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	bin := filepath.Join(dir, "pimux")
	cmd := exec.Command("go", "build", fmt.Sprint("-race=", racing()), "-buildvcs=false", "-o", bin, "./cmd/pimux")
	cmd.Dir = checkout
	if !racing() {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as `make build` does, since the benchmarks time this binary
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build pimux: %w\n%s", err, out)
	}
	return bin, nil
})
