package server

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
)

// A toolCall is a model's call of a command.
type toolCall struct {
	api.ToolCall
	// One of member and lead is set.
	member *member
	lead   *lead
	// spoken is the lead's count when its turn began.
	spoken int
	// carried are the messages that the result delivers.
	carried []sessions.Message
	updates chan string
	shown   string
}

// take has the result of a call about a session deliver the lead's messages: that session's, and
// any that would wake it.
func (t *toolCall) take(sess *session) {
	l := t.lead
	for _, m := range l.inbox() {
		if own := sess.Message(m.ID) != nil; (own || !m.Quiet) && !l.carried[m.ID] {
			if own && m.Kind == sessions.KindResult {
				m.Text = "" // the result itself says it, in full
			}
			t.carried, l.carried[m.ID] = append(t.carried, m), true
		}
	}
}

// progress shows text in the waiting tool. Only the latest text is kept for a Pi that is slow.
func (t *toolCall) progress(text string) {
	if text == t.shown {
		return
	}
	t.shown = text
	select {
	case <-t.updates:
	default:
	}
	t.updates <- text
}

func (s *Server) callTool(ctx context.Context, from caller, args api.ToolCall) (api.ToolResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	from.aborts.Store(args.ID, cancel)
	defer from.aborts.Delete(args.ID)
	from.tool = &toolCall{ToolCall: args, updates: make(chan string, 1)}
	go func() {
		for {
			select {
			case text := <-from.tool.updates:
				_ = from.rpc.Notify(ctx, "progress", api.Progress{ID: args.ID, Text: text}) // the result follows anyway
			case <-ctx.Done():
				return
			}
		}
	}()
	as, commands := from, api.LeadCommands()
	err := s.do(func() error {
		a, err := from.linked()
		if err != nil {
			return err
		}
		as.who, as.owner = api.Agent, a.join.Session
		switch role := a.role.(type) {
		case *member:
			as.who, as.tool.member, commands = api.Member, role, role.commands
			if !role.onTask() {
				return sessions.ErrNoTask
			}
		case *lead:
			as.tool.lead, as.tool.spoken, as.wake = role, role.heard, true
		}
		return nil
	})
	if err != nil {
		return api.ToolResult{}, err
	}
	command, params, err := pickCommand(commands, args)
	if err != nil {
		return api.ToolResult{}, err
	}
	result, err := s.handlers[command.Name].invoke(ctx, as, params)
	if err != nil {
		return api.ToolResult{}, err
	}
	reply, _ := result.(api.Reply)
	out := api.ToolResult{Text: command.Answer(result), Terminate: reply.Last}
	for _, m := range as.tool.carried {
		if out.IDs = append(out.IDs, m.ID); m.Text != "" {
			out.Text += "\n\n" + m.Wording()
		}
	}
	return out, nil
}

// pickCommand finds the command that a tool call means, and its arguments.
func pickCommand(commands []*api.Command, call api.ToolCall) (*api.Command, []byte, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(call.Args, &fields); err != nil {
		return nil, nil, api.BadInput(err)
	}
	tool := call.Name
	if tool == api.TeamTool {
		var action string
		_ = json.Unmarshal(fields["action"], &action) // anything else is an unknown action
		tool += ":" + action
		delete(fields, "action")
	}
	var actions []string
	for _, c := range commands {
		if c.Tool == tool {
			c.DropHidden(fields)
			params, err := json.Marshal(fields)
			return c, params, err
		}
		if c.Action() != "" {
			actions = append(actions, c.Action())
		}
	}
	if answer, ok := api.Instead(strings.TrimPrefix(tool, api.TeamTool+":")); ok {
		return nil, nil, api.Errorf(api.CodeInput, "there is no %q; %s", tool, answer)
	}
	return nil, nil, api.Errorf(api.CodeInput, "there is no %q; the actions are %s", tool, strings.Join(slices.Sorted(slices.Values(actions)), ", "))
}

func (s *Server) abortTool(_ context.Context, from caller, args api.ToolCall) (api.None, error) {
	stored, _ := from.aborts.Load(args.ID)
	if cancel, ok := stored.(context.CancelFunc); ok {
		cancel()
	}
	return api.None{}, nil
}
