package command

import (
	"context"
	"errors"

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
			return tx.MemberCommands(m), nil
		}
		as.Who, as.Wake, call.Heard = api.Agent, true, call.Agent.Lead().Heard
		return api.LeadCommands(), nil
	})
	if err != nil {
		return api.ToolResult{}, err
	}
	command, params, err := api.ReadCall(commands, args)
	if err != nil {
		return api.ToolResult{}, err
	}
	return from.Conn.Reply.Once(args.ID, command.Name+string(params), func() (api.ToolResult, error) {
		return h.runTool(ctx, as, command, params)
	})
}

func (h *bridge) runTool(ctx context.Context, as server.Caller, command *api.Command, params []byte) (api.ToolResult, error) {
	if m := as.Tool.Agent.Member(); m != nil {
		err := h.loop.Update(func(*server.Tx) error {
			if command == api.Revise.Command && as.Conn.Reply.Revisions().Task != "" {
				return nil // the reply's first request has stopped the task
			}
			return mayWork(m)
		})
		if err != nil {
			return api.ToolResult{}, err
		}
	}
	result, err := h.routes.Invoke(ctx, as, command.Name, params)
	if err != nil {
		return api.ToolResult{}, err
	}
	reply, _ := result.(api.Reply)
	out := api.ToolResult{Text: command.Answer(result), Terminate: reply.Last}
	for _, m := range as.Tool.Carried {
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

func toolHelp(_ context.Context, args api.ToolHelpArgs) (api.Reply, error) {
	text, err := api.DescribeTool(args.Name)
	return api.Reply{Text: text}, err
}

func abortTool(_ context.Context, from server.Caller, args api.ToolCall) (api.None, error) {
	from.Conn.AbortTool(args.ID)
	return api.None{}, nil
}
