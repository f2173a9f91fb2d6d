package command

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/server"
)

// This file holds the way from a model's call of a tool to a command.

func (h *bridge) callTool(ctx context.Context, from server.Caller, args api.ToolCall) (api.ToolResult, error) {
	call, ctx, end := from.Conn.BeginTool(ctx, args)
	defer end()
	as := from
	as.Tool = call
	commands, err := h.loop.Get(func(tx *server.Tx) (_ []*api.Command, err error) {
		if call.Agent, err = tx.Linked(from); err != nil {
			return nil, err
		}
		as.Owner = call.Agent.Join.Session
		if m := call.Agent.Member(); m != nil {
			as.Who = api.Member
			return tx.MemberCommands(m), mayWork(m)
		}
		as.Who, as.Wake, call.Heard = api.Agent, true, call.Agent.Lead().Heard
		return api.LeadCommands(), nil
	})
	if err != nil {
		return api.ToolResult{}, err
	}
	command, params, err := pickCommand(commands, args)
	if err != nil {
		return api.ToolResult{}, err
	}
	result, err := h.routes.Invoke(ctx, as, command.Name, params)
	if err != nil {
		return api.ToolResult{}, err
	}
	reply, _ := result.(api.Reply)
	out := api.ToolResult{Text: command.Answer(result), Terminate: reply.Last}
	for _, m := range call.Carried {
		out.IDs = append(out.IDs, m.ID)
		if m.Text != "" {
			out.Text += "\n\n" + m.Wording()
		}
	}
	return out, nil
}

// mayWork refuses what a member does outside a task.
func mayWork(m *agent.Member) error {
	switch {
	case m.OnTask():
		return nil
	case m.Session.Graph.Active(m.Name) != nil:
		return errors.New("this run is being stopped; wait for the next message")
	}
	return sessions.ErrNoTask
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

func abortTool(_ context.Context, from server.Caller, args api.ToolCall) (api.None, error) {
	from.Conn.AbortTool(args.ID)
	return api.None{}, nil
}
