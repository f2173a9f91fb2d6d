package pi

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Locked is what Pi prints when it has given up on a lock in its config folder.
const Locked = "Lock file is already being held"

var errLocked = errors.New("in Pi's config folder: " + Locked)

var errNoModel = errors.New("no model is signed in: run `pimux` and type /login, or try `pimux demo`")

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
		return "", errLocked
	}
	if model := answer(out, "get_state").Get("model"); model.Exists() {
		return model.Get("provider").Str + "/" + model.Get("id").Str, nil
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
		return nil, errNoModel
	}
	return models, nil
}

// CheckAuth asks Pi whether a member in dir could use a model in env, with its login. An empty model means Pi's default.
func (l Launcher) CheckAuth(ctx context.Context, env []string, dir, model string) error {
	provider, err := l.Provider(ctx, env, dir, nil, model)
	if err != nil {
		return err
	}
	return l.checkLogin(ctx, env, provider)
}

// Provider returns the provider of a model that Pi knows and has credentials for. It starts a whole Pi,
// because `pi auth check` loads no extension, and so misses their providers.
func (l Launcher) Provider(ctx context.Context, env []string, dir string, inherited []string, model string) (string, error) {
	args := append([]string{"--mode", "rpc", "--no-session", "--no-mcp"}, inherited...)
	if model != "" {
		args = append(args, "--model", model)
	}
	out, err := l.ask(ctx, env, dir, `{"type":"get_state"}`+"\n"+`{"type":"get_available_models"}`+"\n", args...)
	providers := answer(out, "get_available_models").Get("models.#.provider")
	chosen := answer(out, "get_state").Get("model.provider").Str
	switch {
	case strings.Contains(out, Locked): // it has then gone on without the user's extensions, if at all
		return "", errLocked
	case !providers.Exists():
		return "", errors.Join(fmt.Errorf("Pi does not start with the model %q: %.400s", model, out), err) //nolint:staticcheck // Pi is a name
	case slices.ContainsFunc(providers.Array(), func(provider gjson.Result) bool { return provider.Str == chosen }):
		return chosen, nil
	case model == "":
		return "", errNoModel
	}
	return "", fmt.Errorf("there are no credentials for the model %s: run `pimux` and type /login", model)
}

// checkLogin finds a login that is stored and can no longer be refreshed.
func (l Launcher) checkLogin(ctx context.Context, env []string, provider string) error {
	out, _ := l.ask(ctx, env, "", "", "auth", "check", "--provider", provider, "--json") // it also fails for an extension's provider
	if gjson.Get(out, "status").Str == "invalid" {
		return fmt.Errorf("`pi auth check --provider %s` says: %.400s", provider, out)
	}
	return nil
}

// answer returns the data of Pi's response to an RPC command.
func answer(out, command string) gjson.Result {
	for line := range strings.Lines(out) {
		if gjson.Get(line, "command").Str == command {
			return gjson.Get(line, "data")
		}
	}
	return gjson.Result{}
}
