package command

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"pimux/sessions/api"
	"pimux/sessions/history"
	"pimux/sessions/server"
	"pimux/sessions/store"
	"pimux/sessions/transcript"
	"pimux/sessions/view"
)

// pastSessions answers questions about a project's sessions, live and stored.
type pastSessions struct {
	store func() store.Store
	live  func(context.Context) ([]view.Session, error)

	mu sync.Mutex
	// counter makes a repeated count read only what has been appended. forget drops it once nobody asks.
	counter history.Counter
	forget  *time.Timer
}

func (h *pastSessions) route(r *server.Routes) {
	r.Plain(api.SessionsList, h.list)
	r.Plain(api.SessionsResolve, h.resolve)
	r.Plain(api.SessionsSearch, h.search)
	r.Plain(api.SessionsStats, h.stats)
}

func (h *pastSessions) list(ctx context.Context, _ api.None) ([]view.Session, error) {
	return h.within(ctx, api.Scope{})
}

func (h *pastSessions) resolve(ctx context.Context, args api.SessionArgs) (string, error) {
	live, err := h.live(ctx)
	if err != nil {
		return "", err
	}
	var ids []string
	for i := range live {
		ids = append(ids, live[i].ID)
	}
	id, err := h.store().Resolve(args.Session, ids)
	if err != nil {
		return "", api.BadInput(err)
	}
	return id, nil
}

func (h *pastSessions) search(ctx context.Context, args api.SessionsSearchArgs) (found api.Hits, err error) {
	if strings.TrimSpace(args.Text) == "" {
		return found, errNoText
	}
	views, err := h.within(ctx, args.Scope)
	if err != nil {
		return found, err
	}
	found.Hits, found.More, err = history.Search(ctx, views, args.Text, cmp.Or(args.Limit, history.MaxHits))
	if errors.Is(err, transcript.ErrLongQuery) {
		return found, api.BadInput(err)
	}
	if err != nil {
		found.Problem = err.Error()
	}
	return found, nil
}

var errNoText = api.Errorf(api.CodeInput, "TEXT is empty; give the words to look for")

func (h *pastSessions) stats(ctx context.Context, scope api.Scope) (history.Stats, error) {
	views, err := h.within(ctx, scope)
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
		stats.AddLeads(h.store().LeadCharges())
	}
	return stats, nil
}

// within returns the sessions of a scope, newest first. It leaves out an id that names none.
func (h *pastSessions) within(ctx context.Context, scope api.Scope) ([]view.Session, error) {
	live, err := h.live(ctx)
	if err != nil {
		return nil, err
	}
	// Following one team must not read every stored session each second.
	if len(scope.Sessions) == 1 {
		if i := slices.IndexFunc(live, func(v view.Session) bool { return v.ID == scope.Sessions[0] }); i >= 0 {
			return live[i : i+1], nil
		}
		if v, err := h.store().Find(scope.Sessions[0], nil); err == nil && v.ID == scope.Sessions[0] {
			return []view.Session{v}, nil
		}
	}
	views, err := h.store().List(live)
	if len(scope.Sessions) == 0 {
		return views, err
	}
	wanted := map[string]bool{}
	for _, id := range scope.Sessions {
		wanted[id] = true
	}
	return slices.DeleteFunc(views, func(v view.Session) bool { return !wanted[v.ID] }), err
}
