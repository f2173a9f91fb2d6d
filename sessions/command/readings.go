package command

import (
	"context"

	"pimux/sessions/api"
	"pimux/sessions/server"
)

// readings answers the commands that need only the project's files, or only a session's view.
type readings struct {
	root     string
	sessions *server.Registry
}

func (h *readings) route(r *server.Routes) {
	h.onFiles(r, api.List)
	h.onFiles(r, api.Get)
	h.onFiles(r, api.Validate)
	h.onFiles(r, api.Recommend)
	h.onFiles(r, api.Charter)
	h.onFiles(r, api.CharterSet)
	h.onFiles(r, api.CharterAdd)
	h.onFiles(r, api.Note)
	h.onFiles(r, api.NoteAdd)
	h.onView(r, api.Summary)
	h.onView(r, api.Artifacts)
	h.onView(r, api.Graph)
	h.onView(r, api.Explain)
}

func (h *readings) onFiles[A api.OnFiles[R], R any](r *server.Routes, m api.Method[A, R]) {
	r.Handle(m, func(_ context.Context, from server.Caller, args A) (R, error) { return args.Run(h.root, from.Who) })
}

func (h *readings) onView[A api.OnView[R], R any](r *server.Routes, m api.Method[A, R]) {
	r.Handle(m, func(_ context.Context, from server.Caller, args A) (none R, _ error) {
		view, _, err := h.sessions.Read(from, args.Named())
		if err != nil {
			return none, err
		}
		return args.Read(&view)
	})
}
