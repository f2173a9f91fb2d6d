package command

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"pimux/sessions/api"
	"pimux/sessions/history"
	"pimux/sessions/server"
	"pimux/sessions/store"
	"pimux/sessions/view"
)

// History answers questions about a project's sessions, live and stored.
type History struct {
	Store store.Store
	// Live returns the sessions that a server holds, which are newer than their files or have none.
	Live func() ([]view.Session, error)

	mu sync.Mutex
	// counter makes a repeated count read only what has been appended. forget drops it once nobody asks.
	counter history.Counter
	forget  *time.Timer
}

func (h *History) route(r *server.Routes) {
	r.Plain(api.SessionsList, h.List)
	r.Plain(api.SessionsResolve, h.Resolve)
	r.Plain(api.SessionsSearch, h.Search)
	r.Plain(api.SessionsStats, h.Stats)
}

// Serve makes l answer the commands of a History.
func (h *History) Serve(l Local) {
	l.Handle(api.SessionsList, h.List)
	l.Handle(api.SessionsResolve, h.Resolve)
	l.Handle(api.SessionsSearch, h.Search)
	l.Handle(api.SessionsStats, h.Stats)
}

// List handles api.SessionsList.
func (h *History) List(context.Context, api.None) ([]view.Session, error) {
	return h.within(api.Scope{})
}

// Resolve handles api.SessionsResolve.
func (h *History) Resolve(_ context.Context, args api.SessionArgs) (string, error) {
	live, err := h.Live()
	if err != nil {
		return "", err
	}
	var ids []string
	for i := range live {
		ids = append(ids, live[i].ID)
	}
	id, err := h.Store.Resolve(args.Session, ids)
	if err != nil {
		return "", api.BadInput(err)
	}
	return id, nil
}

// Search handles api.SessionsSearch.
func (h *History) Search(ctx context.Context, args api.SessionsSearchArgs) (found api.Hits, err error) {
	if strings.TrimSpace(args.Text) == "" {
		return found, errNoText
	}
	views, err := h.within(args.Scope)
	if err != nil {
		return found, err
	}
	found.Hits, found.More, err = history.Search(ctx, views, args.Text, history.MaxHits)
	if err != nil {
		found.Problem = err.Error()
	}
	return found, nil
}

var errNoText = api.Errorf(api.CodeInput, "the text is empty; give the words to look for")

// Stats handles api.SessionsStats.
func (h *History) Stats(_ context.Context, scope api.Scope) (history.Stats, error) {
	views, err := h.within(scope)
	if err != nil {
		return history.Stats{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.counter == nil {
		h.counter = history.Counter{}
		h.forget = time.AfterFunc(idleLimit, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.counter = nil
		})
	}
	defer h.forget.Reset(idleLimit)
	stats := h.counter.Count(views, time.Now())
	if len(scope.Sessions) == 0 {
		stats.AddLeads(h.Store.LeadCharges())
	}
	return stats, nil
}

// within returns the sessions of a scope, newest first. It leaves out an id that names none.
func (h *History) within(scope api.Scope) ([]view.Session, error) {
	live, err := h.Live()
	if err != nil {
		return nil, err
	}
	// Following one running team must not read every stored session each second.
	if len(scope.Sessions) == 1 {
		if i := slices.IndexFunc(live, func(v view.Session) bool { return v.ID == scope.Sessions[0] }); i >= 0 {
			return live[i : i+1], nil
		}
	}
	views, err := h.Store.List(live)
	if len(scope.Sessions) == 0 {
		return views, err
	}
	wanted := map[string]bool{}
	for _, id := range scope.Sessions {
		wanted[id] = true
	}
	return slices.DeleteFunc(views, func(v view.Session) bool { return !wanted[v.ID] }), err
}
