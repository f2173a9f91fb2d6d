package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/fleet"
)

// A session is a View with what the list needs of it often. It is never changed, so work in the
// background may read it.
type session struct {
	*view.Session
	// state is its status, except that one which waits for the person says so. word names that.
	state, word string
	// words are what the filter looks in.
	words string
}

func newSessions(views []view.Session) []*session {
	all := make([]*session, len(views))
	for i := range views {
		v := &views[i]
		s := &session{Session: v, state: string(v.Status)}
		for j := range v.Tasks {
			if v.Tasks[j].Status == graph.NeedsInput {
				s.state = string(graph.NeedsInput)
			}
		}
		s.word = cells.Word(s.state)
		switch {
		case v.Imported != "":
			s.word = "imported"
		case v.Foreign:
			s.word = "foreign"
		case v.Untrusted:
			s.word = "untrusted"
		case v.Unmerged && v.StaysInView() && v.Status == graph.Completed:
			s.word = "not merged"
		case v.Closed == sessions.Archived:
			s.word = string(v.Closed)
		}
		fields := []string{v.ID, v.Team, v.Goal, v.Owner, string(v.Status), cells.Word(string(v.Status)), s.word}
		for j := range v.Members {
			fields = append(fields, v.Members[j].Name)
		}
		s.words = strings.ToLower(strings.Join(fields, " "))
		all[i] = s
	}
	return all
}

// A listing is a source's sessions: those that were stored when it last asked, with the live ones laid over them.
type listing struct {
	env    *base.Env
	source *fleet.Source
	ctx    context.Context
	// changed is called when all has changed, and failed when the server could not list.
	changed func()
	failed  func(error)

	// stored and all are newest first.
	stored, all []*session
	live        []view.Session
	// asked and loaded number the answers, so that a slow one cannot replace a later one.
	asked, loaded int
}

func (l *listing) setLive(live []view.Session) {
	same := slices.EqualFunc(l.live, live, func(a, b view.Session) bool { return a.ID == b.ID })
	l.live = live
	if !same {
		l.reload()
	}
	l.merge()
}

func (l *listing) reload() {
	l.asked++
	number := l.asked
	l.env.Background(l.ctx, func() func() {
		views, err := l.source.Fetch(l.ctx, api.SessionsList, api.None{})
		stored := newSessions(views)
		return func() {
			if err != nil {
				l.failed(err)
			}
			if number > l.loaded {
				l.loaded, l.stored = number, stored
				l.merge()
			}
		}
	})
}

func (l *listing) merge() {
	live := map[string]bool{}
	for i := range l.live {
		live[l.live[i].ID] = true
	}
	l.all = slices.DeleteFunc(slices.Clone(l.stored), func(s *session) bool { return live[s.ID] })
	for _, s := range newSessions(l.live) {
		at, _ := slices.BinarySearchFunc(l.all, s.Created, func(s *session, t time.Time) int { return t.Compare(s.Created) })
		l.all = slices.Insert(l.all, at, s)
	}
	l.changed()
}

func (l *listing) find(id string) *session { return find(l.all, id) }

func find(all []*session, id string) *session {
	if i := slices.IndexFunc(all, func(s *session) bool { return s.ID == id }); i >= 0 {
		return all[i]
	}
	return nil
}

// idsOf returns the scope of some sessions. For none it has an id that names none, since an empty scope means all.
func idsOf(all []*session) []string {
	ids := []string{""}
	for _, s := range all {
		ids = append(ids, s.ID)
	}
	return ids[min(1, len(all)):]
}
