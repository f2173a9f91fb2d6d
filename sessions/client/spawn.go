package client

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"pimux/sessions/api"
	"pimux/sessions/store"
)

// startLimit covers a previous server that is still ending its panes.
const startLimit = 30 * time.Second

func silentServer(project api.Project) error {
	return fmt.Errorf("the server did not answer within %s; see %s", startLimit, project.Log())
}

// Connect dials the project's server, and starts it first if there is none. Of several servers
// started at once, one gets the lock and the others exit.
func Connect(project api.Project) (*Client, error) {
	client, err := Dial(project)
	if !errors.Is(err, api.ErrNoServer) {
		return client, err
	}
	exited, err := spawn(project)
	if err != nil {
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	deadline := time.After(startLimit)
	for pause := time.Millisecond; ; pause = min(pause+pause/4, 50*time.Millisecond) {
		select {
		case err := <-exited:
			if err == nil { // another server was first
				return Connect(project)
			}
			if store.New(project.Root).Signal() {
				return nil, store.ErrLeased
			}
			return nil, fmt.Errorf("the server did not start (%w); see %s", err, project.Log())
		case <-deadline:
			return nil, silentServer(project)
		case <-time.After(pause):
		}
		if client, err := DialSocket(project); !errors.Is(err, api.ErrNoServer) {
			return client, err
		}
	}
}

func spawn(project api.Project) (<-chan error, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(project.Log(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(self, "server", "run")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = project.Root, api.CleanEnv(os.Environ()), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return exited, nil
}
