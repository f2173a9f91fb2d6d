package command

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/server"
)

// A slash is a slash command of the lead. It runs a command of the table, or cues a view. It comes as
// plain input when another extension has registered the same name, since Pi then numbers both.
type slash struct {
	api.Slash
	command *api.Command
	cue     api.CueKind
}

var slashes = []slash{
	{Name: "teams", Description: "Browse team sessions and their conversations: /teams [id]", cue: api.CueSessions},
	{Name: "team-stats", Description: "Show tokens, cost and time of teams: /team-stats [id]", cue: api.CueStats},
	{Name: "team-run", Description: "Run a team in the background: /team-run [--team T] GOAL", command: api.Run.Command},
	{Name: "team-status", Description: "Show what the teams are doing: /team-status [id]", command: api.Status.Command},
	{Name: "team-cancel", Description: "Cancel a team session: /team-cancel [id]", command: api.Cancel.Command},
}

func slashCommands() []api.Slash {
	var all []api.Slash
	for _, c := range slashes {
		all = append(all, c.Slash)
	}
	return all
}

func findSlash(text string) (slash, bool) {
	for word := range strings.FieldsSeq(text) {
		if i := slices.IndexFunc(slashes, func(c slash) bool { return word == "/"+c.Name }); i >= 0 {
			return slashes[i], true
		}
		break
	}
	return slash{}, false
}

// runSlash returns what to tell the person.
func (h *bridge) runSlash(ctx context.Context, from server.Caller, l *agent.Lead, c slash, text string) (string, error) {
	line := strings.TrimPrefix(text, "/"+c.Name)
	words := strings.Fields(line)
	if c.command == nil && !l.Guest() {
		return "", h.cue(c.cue, words)
	}
	if c.command == nil { // a guest has no UI around it
		c.command = api.Status.Command
	}
	from.Who, from.Wake = api.Person, true
	err := h.loop.Update(func(tx *server.Tx) (err error) {
		from.Owner = l.Owner
		if c.command == api.Cancel.Command && len(words) == 0 {
			words, err = onlyRunning(tx.Owned(l))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	args, err := c.command.Parse(words)
	if err != nil {
		return "", err
	}
	if run, ok := args.(*api.RunArgs); ok { // the goal keeps its lines
		for _, flag := range words[:len(words)-len(strings.Fields(run.Goal))] {
			_, line, _ = strings.Cut(line, flag)
		}
		run.Goal = strings.TrimSpace(line)
	}
	params, err := json.Marshal(args)
	if err != nil {
		return "", err
	}
	result, err := h.routes.Invoke(ctx, from, c.command.Name, params)
	if err != nil {
		return "", err
	}
	return api.Describe(result), nil
}

func (h *bridge) cue(kind api.CueKind, words []string) (err error) {
	var id string
	if len(words) > 0 {
		if id, err = h.sessions.Resolve(words[0]); err != nil {
			return err
		}
	}
	h.loop.Post(func(tx *server.Tx) { tx.Cue(kind, id) })
	return nil
}

func onlyRunning(owned []*server.Session) ([]string, error) {
	var ids []string
	for _, sess := range owned {
		if sess.Running() {
			ids = append(ids, sess.ID)
		}
	}
	switch len(ids) {
	case 0:
		return nil, errors.New("no team of this conversation is running")
	case 1:
		return ids, nil
	}
	return nil, errors.New("name the session: " + strings.Join(ids, ", "))
}
