package server

import (
	"context"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
)

// A ToolCall is a model's call of a command.
type ToolCall struct {
	api.ToolCall
	Agent *agent.Agent
	// Heard is how much of what the person has said the lead had taken in when it called.
	Heard int
	// Carried are the messages that the result delivers.
	Carried []sessions.Message

	updates chan string
	shown   string
}

// BeginTool returns the call, and a context that ends when the person aborts it. end must follow.
func (c *Conn) BeginTool(ctx context.Context, args api.ToolCall) (call *ToolCall, _ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	c.tools.Store(args.ID, cancel)
	call = &ToolCall{ToolCall: args, updates: make(chan string, 1)}
	go func() {
		for {
			select {
			case text := <-call.updates:
				_ = c.rpc.Notify(ctx, "progress", api.Progress{ID: args.ID, Text: text}) // the result follows anyway
			case <-ctx.Done():
				return
			}
		}
	}()
	return call, ctx, func() {
		c.tools.Delete(args.ID)
		cancel()
	}
}

// AbortTool ends the wait of a call, if it is still under way.
func (c *Conn) AbortTool(id string) {
	if cancel, ok := c.tools.Load(id); ok {
		cancel.(context.CancelFunc)()
	}
}

// Progress shows text in the waiting tool. It never blocks: for a Pi that is slow only the latest text is kept.
func (t *ToolCall) Progress(text string) {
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
