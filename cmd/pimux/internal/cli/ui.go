package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"pimux/cmd/pimux/internal/config"
	"pimux/cmd/pimux/internal/demo"
	"pimux/sessions/client"
	"pimux/ui"
)

// runUI shows the project's screen with the user's settings, and follows their changes.
func runUI(ctx context.Context, remote *client.Client) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes := make(chan ui.Settings)
	err := config.Watch(ctx, remote.Project.Root, func(c config.Config, problems []config.Problem) {
		select {
		case changes <- uiSettings(c, problems):
		case <-ctx.Done():
		}
	})
	settings := uiSettings(config.Load(remote.Project.Root))
	if err != nil {
		settings.Problems = append(settings.Problems, fmt.Sprintf("changes to the settings will need a restart: %v", err))
	}
	err = ui.Run(ctx, ui.Options{Client: remote, Project: remote.Project, Settings: settings, Changes: changes, Local: runSelf})
	if errors.Is(err, ui.ErrDetached) {
		if os.Getenv(demo.Env) == "" {
			fmt.Println("Detached, and the agents go on. `pimux` returns; `pimux server stop` ends them.")
		}
		return nil
	}
	if !errors.Is(err, ui.ErrDemo) {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(self, []string{os.Args[0], "demo"}, os.Environ())
}

// runSelf gives the palette every command that the CLI runs by itself.
func runSelf(ctx context.Context, words []string) (string, error) {
	const limit = 1 << 20
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, self, words...)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	cmd.Stderr, cmd.SysProcAttr = cmd.Stdout, &syscall.SysProcAttr{Setsid: true} // out of the terminal's reach
	if err := cmd.Start(); err != nil {
		return "", err
	}
	output, err := io.ReadAll(io.LimitReader(pipe, limit))
	if more, _ := io.Copy(io.Discard, pipe); more > 0 {
		output = fmt.Appendf(output, "\n… and %d bytes more; a shell shows them all", more)
	}
	return string(output), errors.Join(err, cmd.Wait())
}

func uiSettings(c config.Config, problems []config.Problem) ui.Settings {
	s := ui.Settings{
		Keys: c.Keymap(), Theme: c.Theme(), SidebarWidth: c.UI.SidebarWidth, Mouse: c.UI.Mouse,
		Bell:    c.UI.Notify == "bell" || c.UI.Notify == "both",
		Desktop: c.UI.Notify == "desktop" || c.UI.Notify == "both",
	}
	for _, p := range problems {
		s.Problems = append(s.Problems, p.Error())
	}
	return s
}
