package server

import (
	"sync"

	"pimux/sessions"
	"pimux/sessions/api"
)

// repeatedText bounds the answer to a repeated call, since the model has the whole of it beside.
const repeatedText = 2000

// A Reply holds the tool calls of a model's present reply. Pi runs them side by side.
type Reply struct {
	mu        sync.Mutex
	calls     map[string]*firstCall
	revisions *sessions.Revisions
}

type firstCall struct {
	id     string
	result func() (api.ToolResult, error)
}

// End forgets the calls, so that the model may make the same ones in its next reply.
func (r *Reply) End() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = nil
	r.revisions = nil
}

// Revisions returns the reply's requests for a revision. Only the loop may use them.
func (r *Reply) Revisions() *sessions.Revisions {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.revisions == nil {
		r.revisions = &sessions.Revisions{}
	}
	return r.revisions
}

// Once runs a call, unless the reply has another with the same meaning. It then answers as that one does.
// A call that comes again under its own id, as after a confirmation, runs again.
func (r *Reply) Once(id, meaning string, run func() (api.ToolResult, error)) (api.ToolResult, error) {
	first := r.enter(id, meaning, run)
	result, err := first.result()
	switch {
	case first.id == id:
		return result, err
	case err != nil && api.CodeOf(err) == api.CodeConfirm:
		result.Text = "The other one has the result."
	case err != nil:
		return api.ToolResult{}, err
	}
	text := "You made this call twice in one reply, and it was carried out once. " + sessions.Clip(result.Text, repeatedText)
	return api.ToolResult{Text: text, Terminate: result.Terminate}, nil
}

func (r *Reply) enter(id, meaning string, run func() (api.ToolResult, error)) *firstCall {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls == nil {
		r.calls = map[string]*firstCall{}
	}
	if first := r.calls[meaning]; first == nil || first.id == id {
		r.calls[meaning] = &firstCall{id, sync.OnceValues(run)}
	}
	return r.calls[meaning]
}
