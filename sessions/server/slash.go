package server

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"pimux/sessions/api"
)

// A slash is a slash command of the lead. It runs a command of the table, or cues a view.
type slash struct {
	api.Slash
	command *api.Command
	cue     api.CueKind
}

func slashes() []slash {
	return []slash{
		{Name: "teams", Description: "Browse team sessions and their conversations: /teams [id]", cue: api.CueSessions},
		{Name: "team-stats", Description: "Show tokens, cost and time of teams: /team-stats [id]", cue: api.CueStats},
		{Name: "team-run", Description: "Run a team in the background: /team-run [--team T] GOAL", command: api.Run.Command},
		{Name: "team-status", Description: "Show what the teams are doing: /team-status [id]", command: api.Status.Command},
		{Name: "team-cancel", Description: "Cancel a team session: /team-cancel [id]", command: api.Cancel.Command},
	}
}

func slashCommands() []api.Slash {
	var all []api.Slash
	for _, c := range slashes() {
		all = append(all, c.Slash)
	}
	return all
}

// input takes the slash commands. It sees them as plain input when another extension has
// registered the same names, since Pi then numbers both.
func (l *lead) input(ctx context.Context, from caller, in api.Input) (verdict api.InputVerdict, err error) {
	s := l.server
	words, all := strings.Fields(in.Text), slashes()
	i := slices.IndexFunc(all, func(c slash) bool { return len(words) > 0 && words[0] == "/"+c.Name })
	if i < 0 {
		limit := s.loadSettings().Unattended // the person may have changed it before this word
		err = s.do(func() error {
			s.settings.Unattended = limit
			if l.report.Idle {
				verdict.Messages = quietly(deliveries(l.inbox()))
			} else if !in.FollowUp {
				l.spoken++
				s.touch()
			}
			return nil
		})
		return verdict, err
	}
	verdict.Handled, from.who = true, api.Person
	if all[i].command == nil && l.guest() { // there is no UI around it
		all[i].command = api.Status.Command
	}
	if all[i].command == nil {
		err = s.do(func() (err error) {
			var id string
			if len(words) > 1 {
				if id, err = s.resolve(words[1]); err != nil {
					return err
				}
			}
			s.show(all[i].cue, id)
			return nil
		})
		return verdict, err
	}
	verdict.Notice, err = l.runSlash(ctx, from, all[i].command, strings.TrimPrefix(strings.TrimSpace(in.Text), words[0]))
	return verdict, err
}

func (l *lead) runSlash(ctx context.Context, from caller, command *api.Command, line string) (text string, err error) {
	s, words := l.server, strings.Fields(line)
	if err := s.do(func() (err error) {
		if from.owner = l.owner; command == api.Cancel.Command && len(words) == 0 {
			words, err = l.onlyRunning()
		}
		return err
	}); err != nil {
		return "", err
	}
	args, err := command.Parse(words)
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
	from.wake = true
	result, err := s.handlers[command.Name].invoke(ctx, from, params)
	if err != nil {
		return "", err
	}
	return api.Describe(result), nil
}

func (l *lead) onlyRunning() ([]string, error) {
	var ids []string
	for _, sess := range l.owned() {
		if sess.Running() {
			ids = append(ids, sess.ID)
		}
	}
	if len(ids) == 0 {
		return nil, errors.New("no team of this conversation is running")
	} else if len(ids) > 1 {
		return nil, errors.New("name the session: " + strings.Join(ids, ", "))
	}
	return ids, nil
}
