package browser

import (
	"slices"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/store"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

// A session is a View with what the list needs of it often. It is never changed, so work in the
// background may read it.
type session struct {
	*sessions.View
	// state is its status, except that one which waits for the person says so. word names that.
	state, word string
	// words are what the filter looks in.
	words string
}

func newSessions(views []sessions.View) []*session {
	all := make([]*session, len(views))
	for i := range views {
		v := &views[i]
		s := &session{View: v, state: string(v.Status)}
		for j := range v.Tasks {
			if v.Tasks[j].Status == graph.NeedsInput {
				s.state = string(graph.NeedsInput)
			}
		}
		switch s.word = cells.Word(s.state); {
		case v.Imported != "":
			s.word = "imported"
		case v.Foreign:
			s.word = "foreign"
		case v.Closed == sessions.Archived:
			s.word = string(v.Closed)
		}
		fields := []string{v.ID, v.Team, v.Goal, v.Owner, string(v.Status), cells.Word(string(v.Status)), s.word}
		for j := range v.Members {
			fields = append(fields, v.Members[j].Name)
		}
		s.words, all[i] = strings.ToLower(strings.Join(fields, " ")), s
	}
	return all
}

// SetLive takes the sessions that the server holds.
func (b *Browser) SetLive(live []sessions.View) {
	same := slices.EqualFunc(b.live, live, func(a, b sessions.View) bool { return a.ID == b.ID })
	if b.live = live; !same {
		b.reload()
	}
	b.merge()
}

func (b *Browser) reload() {
	b.asked++
	number, live := b.asked, b.live
	b.host.Background(b.ctx, func() func() {
		views, err := store.New(b.options.Project.Root).List(live)
		stored := newSessions(views)
		return func() {
			if err != nil {
				b.fail(err)
			}
			if number > b.loaded {
				b.loaded, b.stored = number, stored
				b.merge()
			}
		}
	})
}

// merge lays the live sessions over the listing, and tells the screens.
func (b *Browser) merge() {
	live := map[string]bool{}
	for i := range b.live {
		live[b.live[i].ID] = true
	}
	b.all = slices.DeleteFunc(slices.Clone(b.stored), func(s *session) bool { return live[s.ID] })
	for _, s := range newSessions(b.live) {
		at, _ := slices.BinarySearchFunc(b.all, s.Created, func(s *session, t time.Time) int { return t.Compare(s.Created) })
		b.all = slices.Insert(b.all, at, s)
	}
	b.list.arrange()
	if stats, ok := b.top().(*statsView); ok {
		stats.refresh()
	}
}

func find(all []*session, id string) *session {
	if i := slices.IndexFunc(all, func(s *session) bool { return s.ID == id }); i >= 0 {
		return all[i]
	}
	return nil
}

func viewsOf(all []*session) []sessions.View {
	views := make([]sessions.View, len(all))
	for i, s := range all {
		views[i] = *s.View
	}
	return views
}
