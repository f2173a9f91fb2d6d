package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"pimux/cmd/pimux/internal/config"
	"pimux/cmd/pimux/internal/demo"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/teams/catalog"
)

const (
	checkOK      = "ok"
	checkWarning = "warning"
	checkFailed  = "failed"
)

func (c *cli) doctor(ctx context.Context, args api.DoctorArgs) error {
	var checks api.Checks
	// note records a check, which has the status bad if it found an error.
	note := func(name, bad, detail string, err error) {
		if err != nil {
			checks = append(checks, api.Check{Name: name, Status: bad, Detail: err.Error()})
		} else {
			checks = append(checks, api.Check{Name: name, Status: checkOK, Detail: detail})
		}
	}
	cfg, problems := config.Load(c.project.Root)
	var configErr error
	for _, problem := range problems {
		configErr = errors.Join(configErr, problem)
	}
	note("config", checkFailed, "no problems", configErr)
	note("socket", checkFailed, c.project.Socket(), api.MakeRuntimeDir())

	launcher, err := pi.Find(ctx, cfg.Pi, os.Environ(), api.RuntimeDir())
	note("pi", checkFailed, launcher.Version+" at "+launcher.Path, err)
	if err == nil {
		models, err := launcher.Models(ctx, os.Environ())
		note("models", checkWarning, fmt.Sprintf("%d available", len(models)), err)
		start := time.Now()
		if args.Smoke {
			err = demo.Smoke(ctx, launcher.Path)
			note("smoke", checkFailed, fmt.Sprintf("Pi ran a command and finished its task in %.1f s", time.Since(start).Seconds()), err)
		}
	}
	detail, err := checkNode(ctx)
	note("node", checkWarning, detail, err)
	detail, err = output(ctx, "git", "--version")
	note("git", checkFailed, detail, err)
	detail, err = checkTerminal()
	note("terminal", checkWarning, detail, err)

	detail, err = checkSessions(c.store())
	note("sessions", checkWarning, detail, err)

	for _, warning := range catalog.UnreadSettings(c.project.Root) {
		note("config", checkWarning, "", errors.New(warning))
	}
	entries, err := catalog.List(c.project.Root)
	if err != nil {
		note("teams", checkFailed, "", err)
	}
	for _, team := range entries {
		switch {
		case team.Error != "":
			note("team", checkFailed, "", errors.New(team.Error))
		case len(team.Warnings) > 0:
			note("team", checkWarning, "", errors.New(strings.Join(team.Warnings, "\n")))
		default:
			note("team", "", fmt.Sprintf("%s (%s), %d members", team.Name, team.Source, len(team.Members)), nil)
		}
	}
	if err := c.print(checks); err != nil {
		return err
	}
	if i := slices.IndexFunc(checks, func(check api.Check) bool { return check.Status == checkFailed }); i >= 0 {
		return fmt.Errorf("%s: %s", checks[i].Name, checks[i].Detail)
	}
	return nil
}

func output(ctx context.Context, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, name, args...).Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", name, strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}

// checkNode only warns, since a Pi built as one file brings its own runtime.
func checkNode(ctx context.Context) (string, error) {
	found, err := output(ctx, "node", "--version")
	if err != nil {
		return "", err
	}
	var major int
	if _, err := fmt.Sscanf(found, "v%d", &major); err != nil || major < 26 {
		return "", fmt.Errorf("the node on PATH is %s, and pimux needs 26 or later", found)
	}
	return found, nil
}

func checkTerminal() (string, error) {
	if !hasTerminal() {
		return "", errors.New("there is none here; only the UI needs one")
	}
	return "TERM=" + os.Getenv("TERM"), nil
}
