package pi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"pimux/panes"
)

// The oldest Pi that pimux runs. Earlier ones start a run from a message in another way.
const (
	minMajor = 1
	minMinor = 2
)

const install = "npm install -g @earendil-works/pi-coding-agent"

// Find looks for Pi on the PATH of env, checks its version, and writes the bridge into cacheDir.
func Find(ctx context.Context, name string, env []string, cacheDir string) (Launcher, error) {
	path, err := panes.LookPath(name, env)
	if err != nil {
		return Launcher{}, fmt.Errorf("cannot find Pi (%q): install it with `%s`, or set `pi` in pimux's config", name, install)
	}
	l := Launcher{Path: path}
	if l.Version, err = version(ctx, path, env, cacheDir); err != nil {
		return l, err
	}
	l.bridge, err = WriteBridge(cacheDir)
	return l, err
}

// version asks each installed file once, since Pi takes as long to answer as to start.
func version(ctx context.Context, path string, env []string, cacheDir string) (string, error) {
	file, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(file)
	if err != nil {
		return "", err
	}
	folder, _ := os.Stat(filepath.Dir(file)) // npm dates every file alike, but not the folders
	note := filepath.Join(cacheDir, fmt.Sprintf("pi-%.8x", sha256.Sum256(fmt.Append(nil, file, info.Size(), info.ModTime(), folder.ModTime()))))
	if known, err := os.ReadFile(note); err == nil {
		return string(known), nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	var stderr strings.Builder
	cmd.Env, cmd.Stderr, cmd.WaitDelay = env, &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s --version failed (%w); it needs Node 26 or later: %.400s", path, err, strings.TrimSpace(stderr.String()))
	}
	found := cmp.Or(strings.TrimSpace(string(out)), strings.TrimSpace(stderr.String()))
	var major, minor int
	if _, err := fmt.Sscanf(strings.TrimPrefix(found, "v"), "%d.%d", &major, &minor); err != nil {
		return "", fmt.Errorf("%s does not look like Pi: its --version printed %.80q; install Pi with `%s`", path, found, install)
	}
	if major < minMajor || major == minMajor && minor < minMinor {
		return "", fmt.Errorf("%s is Pi %s, and pimux needs %d.%d or later: run `%s`", path, found, minMajor, minMinor, install)
	}
	return found, renameio.WriteFile(note, []byte(found), 0o600)
}

// RestoreBridge writes the bridge again if its files have been removed since Find.
func (l Launcher) RestoreBridge() error {
	_, err := WriteBridge(filepath.Dir(filepath.Dir(l.bridge)))
	return err
}

//go:embed bridge/*.ts bridge/pi
var bridge embed.FS

// WriteBridge returns the path of the bridge. It names the folder after its content, so versions of pimux never share one.
func WriteBridge(cacheDir string) (string, error) {
	entries, err := bridge.ReadDir("bridge")
	if err != nil {
		return "", err
	}
	files, sum := map[string][]byte{}, sha256.New()
	for _, entry := range entries {
		if files[entry.Name()], err = fs.ReadFile(bridge, "bridge/"+entry.Name()); err != nil {
			return "", err
		}
		sum.Write(files[entry.Name()])
	}
	dir := filepath.Join(cacheDir, fmt.Sprintf("bridge-%.8x", sum.Sum(nil)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	for name, data := range files {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			mode := fs.FileMode(0o600)
			if name == "pi" { // the wrapper for an agent's shell
				mode = 0o700
			}
			if err := renameio.WriteFile(filepath.Join(dir, name), data, mode); err != nil {
				return "", err
			}
		}
	}
	return filepath.Join(dir, "pimux.ts"), nil
}
