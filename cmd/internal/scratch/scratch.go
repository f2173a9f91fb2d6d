// Package scratch makes a throwaway world for Pi: a git project, a home, and an environment that holds no key
// and knows no model but a scripted one. The tests, the benchmarks and the demo run in one.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"pimux/cmd/internal/scripted"
	"pimux/sessions/api"
)

// World is a temporary folder and the scripted model that serves it.
type World struct {
	Root  string // holds everything
	Dir   string // the project: a git repository with one commit
	Home  string
	PiDir string   // Pi's config folder
	Env   []string // the whole environment of a command; of two values for a name, the later counts
	Model *scripted.Model
}

// New makes a world whose project folder has the given name.
func New(project string) (*World, error) {
	// Programs report real paths, so the root has no symbolic link.
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp(temp, "pimux")
	if err != nil {
		return nil, err
	}
	home, run := filepath.Join(root, "home"), filepath.Join(root, "run")
	w := &World{Root: root, Dir: filepath.Join(root, project), Home: home, PiDir: filepath.Join(home, ".pi", "agent")}
	if w.Model, err = scripted.Start(); err != nil {
		return nil, errors.Join(err, os.Remove(root))
	}
	w.Env = []string{
		"PATH=" + os.Getenv("PATH"), "TMPDIR=" + temp, "SHELL=/bin/sh", "LANG=C.UTF-8", "HOME=" + home,
		"XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "XDG_CACHE_HOME=" + filepath.Join(home, ".cache"),
		"XDG_STATE_HOME=" + filepath.Join(home, ".local", "state"), "XDG_DATA_HOME=" + filepath.Join(home, ".local", "share"),
		"XDG_RUNTIME_DIR=" + run, "PI_CODING_AGENT_DIR=" + w.PiDir, "PI_OFFLINE=1", "GIT_CONFIG_NOSYSTEM=1",
	}
	const gitconfig = "[user]\n\tname = pimux\n\temail = pimux@example.invalid\n[init]\n\tdefaultBranch = main\n"
	err = errors.Join(os.Mkdir(w.Dir, 0o755), os.Mkdir(run, 0o700), w.Model.WriteConfig(w.PiDir),
		w.WriteFile(filepath.Join(home, ".gitconfig"), gitconfig))
	if err == nil {
		err = errors.Join(w.git("init"), w.Commit("Start the project"))
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Project is the world's project as pimux knows it.
func (w *World) Project() api.Project { return api.Project{Root: w.Dir} }

// Close stops the model, and removes the folder and the lock and log of the project's server, which must have stopped.
func (w *World) Close() error {
	paths, err := filepath.Glob(filepath.Join(api.RuntimeDir(), w.Project().Key()+"*"))
	for _, path := range append(paths, w.Root) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return errors.Join(err, w.Model.Close())
}

// Command prepares a program to run in the project, with the world's environment.
func (w *World) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	return cmd
}

// Path resolves a name against the project. An absolute path stays as it is.
func (w *World) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Dir, name)
}

// WriteFile writes the file at Path(name), making its folders.
func (w *World) WriteFile(name, content string) error {
	path := w.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// Commit commits everything in the project.
func (w *World) Commit(message string) error {
	return errors.Join(w.git("add", "--all"), w.git("commit", "--allow-empty", "--message", message))
}

func (w *World) git(args ...string) error {
	if out, err := w.Command("git", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w\n%s", args[0], err, out)
	}
	return nil
}
