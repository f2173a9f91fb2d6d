package pi

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Locked is what Pi prints when it has given up on a lock in its config folder.
const Locked = "Lock file is already being held"

// ask runs Pi for an answer, in dir or else in this process's folder.
func (l Launcher) ask(ctx context.Context, env []string, dir, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, l.Path, args...)
	cmd.Env, cmd.Dir, cmd.Stdin, cmd.WaitDelay = env, dir, strings.NewReader(input), time.Second
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// DefaultModel returns the model, as provider/id, that Pi chooses in dir for a new conversation.
func (l Launcher) DefaultModel(ctx context.Context, env []string, dir string, inherited []string) (string, error) {
	out, err := l.ask(ctx, env, dir, `{"type":"get_state"}`+"\n", append([]string{"--mode", "rpc", "--no-session"}, inherited...)...)
	if strings.Contains(out, Locked) {
		return "", errors.New("in Pi's config folder: " + Locked)
	}
	for line := range strings.Lines(out) {
		if model := gjson.Get(line, "data.model"); gjson.Get(line, "command").Str == "get_state" && model.Exists() {
			return model.Get("provider").Str + "/" + model.Get("id").Str, nil
		}
	}
	return "", errors.Join(fmt.Errorf("this task names no model, and Pi names no default one: %.400s", out), err)
}

// Models returns the models, as provider/id, that Pi has credentials for in env.
func (l Launcher) Models(ctx context.Context, env []string) ([]string, error) {
	out, err := l.ask(ctx, env, "", "", "--offline", "--list-models")
	if err != nil {
		return nil, fmt.Errorf("pi --list-models failed (%w): %.400s", err, out)
	}
	var models []string
	inTable := false
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) > 2 && inTable {
			models = append(models, fields[0]+"/"+fields[1])
		}
		inTable = inTable || strings.HasPrefix(line, "provider ")
	}
	if len(models) == 0 {
		return nil, errors.New("no model is signed in: run `pimux` and type /login, or try `pimux demo`")
	}
	return models, nil
}

// CheckAuth asks Pi whether it can use a model in env. An empty model means any.
func (l Launcher) CheckAuth(ctx context.Context, env []string, model string) error {
	if model == "" {
		models, err := l.Models(ctx, env)
		if err != nil {
			return err
		}
		model = models[0]
	}
	if out, err := l.ask(ctx, env, "", "", "auth", "check", "--model", model); err != nil {
		return fmt.Errorf("`pi auth check --model %s` says: %.400s", model, out)
	}
	return nil
}
