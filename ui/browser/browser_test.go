package browser

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/command"
	"pimux/sessions/store"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/fleet"
	"pimux/ui/uitest"
)

// A desk is a Browser on a simulated screen, with the handlers that only read. What changes a session is tested in cmd/e2e.
type desk struct {
	*uitest.Terminal
	*Browser
	t *testing.T
	// held are the live sessions, as the server has them.
	held *atomic.Pointer[[]view.Session]
}

// newDesk has two live sessions, and a folder of another tool that holds a transcript.
func newDesk(t *testing.T, w, h int) *desk {
	var held atomic.Pointer[[]view.Session]
	root := t.TempDir()
	dir := store.New(root).Dir("elsewhere")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "sessions", "transcript", "testdata"))); err != nil {
		t.Fatal(err)
	}
	u := uitest.New(t, w, h)
	server := command.NewLocal(root, api.Person, command.Sessions{Live: func(context.Context) ([]view.Session, error) { return *held.Load(), nil }})
	held.Store(new([]view.Session))
	d := &desk{u, Open(u.Env, fleet.NewSource(t.Context(), u.Env, server)), t, &held}
	d.SetLive([]view.Session{live("aaaa", "Mend the roof", time.Hour, 1, graph.NeedsInput), live("bbbb", "Paint the fence", 48*time.Hour, 2, graph.Completed)})
	d.Await("the listing", func() bool { return d.listing.loaded == d.listing.asked })
	return d
}

func (d *desk) SetLive(live []view.Session) {
	d.held.Store(&live)
	d.source.State.Sessions = live
	d.Follow()
}

func (d *desk) left() bool { return !d.Env.Stack.Has(d.Browser) }

func live(id, goal string, age time.Duration, cost float64, status graph.Status) view.Session {
	start, usage := time.Now().Add(-age), sessions.Usage{Tokens: 100, Cost: cost}
	task := view.Task{ID: "builder", Member: "builder", Status: status, Summary: "It is done.", Runs: []graph.Run{{Start: start, End: start.Add(time.Minute)}}}
	return view.Session{
		ID: id, Team: "crew", Goal: goal, Owner: "owner-of-" + id, Status: status, Created: start, Usage: usage,
		Tasks: []view.Task{task}, Members: []view.Member{{Name: "builder", Task: "builder", Usage: usage}},
	}
}

func (d *desk) lists(want string) {
	d.t.Helper()
	var ids []string
	for _, v := range d.list.shown {
		ids = append(ids, v.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		d.t.Errorf("the list has %q, want %q", got, want)
	}
}

func TestTheListFiltersSortsAndPreviews(t *testing.T) {
	d := newDesk(t, 150, 30)
	d.Shows("foreign", "needs you", "Mend the roof", "of-aaaa", "1h", "$2.00")
	d.lists("elsewhere aaaa bbbb")
	d.Press("s")
	d.lists("bbbb aaaa elsewhere")
	d.Shows("owner owner-of-bbbb", "It is done.")
	d.Press("/ROOF crew\r")
	d.lists("aaaa")
	d.Press("q")
	if d.left() {
		t.Error("the first step back only clears the filter")
	}
	d.lists("bbbb aaaa elsewhere")
	d.Press("q")
	if !d.left() {
		t.Error("the second step back leaves")
	}
}

func TestTheSelectionStaysWhenASessionAppears(t *testing.T) {
	d := newDesk(t, 150, 30)
	d.Press("j")
	d.SetLive(append([]view.Session{live("cccc", "New", time.Minute, 0, graph.Running)}, d.listing.live...))
	d.Press("d")
	d.Shows("Delete aaaa?")
	d.Press("n")
	if d.Env.Stack.Top().Mode() != "sessions" {
		t.Errorf("the mode is %s", d.Env.Stack.Top().Mode())
	}
}

func TestAForeignFolderIsReadAndNotChanged(t *testing.T) {
	d := newDesk(t, 80, 24)
	d.Press("d")
	d.Shows("another tool wrote elsewhere")
	d.Press("\r")
	d.Shows("every-kind", "Quoted keys work.")
	d.Press("\rg")
	d.Shows("Keep the public API")
	d.Press("qq")
	if d.Env.Stack.Top().Mode() != "sessions" || d.left() {
		t.Errorf("the mode is %s", d.Env.Stack.Top().Mode())
	}
}

func TestSearchOpensAtTheHit(t *testing.T) {
	d := newDesk(t, 80, 24)
	d.Press("flexer drops\r")
	d.Shows("1 of 1", "every-kind  thinking  The lexer drops quotes.")
	d.Press("\r")
	d.Shows("I should read it first.", "/lexer drops")
}

func TestThePreviewShowsAWarning(t *testing.T) {
	d := newDesk(t, 100, 40)
	d.listing.live[0].Tasks[0].Warning = "it changed nothing"
	d.SetLive(d.listing.live[:1])
	d.Press("/roof")
	d.Shows("warning: it changed nothing")
}

func TestStats(t *testing.T) {
	d := newDesk(t, 100, 40)
	d.ShowStats("")
	d.Shows("3 sessions", "$3.09", "acme/large-0301", "timeline", "+1:00", "aaaa crew")
	d.Press("q")
	if !d.left() {
		t.Error("stats that were asked for alone lead straight back")
	}
}

func TestStatsFollowARunningTeam(t *testing.T) {
	d := newDesk(t, 100, 40)
	d.ShowStats("aaaa")
	d.Shows("Stats · aaaa", "$1.00")
	d.SetLive([]view.Session{live("aaaa", "Mend the roof", time.Hour, 1.25, graph.Running), d.listing.live[1]})
	d.Shows("$1.25")
	d.Lacks("$1.00", "$2.00")
}

func TestTheListShowsOwnersWhereverTheyFit(t *testing.T) {
	for _, width := range []int{100, 120, 139, 140, 200} {
		newDesk(t, width, 30).Shows("-of-aaaa ", "-of-bbbb ")
	}
}

func TestEveryScreenFitsAnySize(t *testing.T) {
	for _, size := range [][2]int{{0, 0}, {1, 1}, {3, 3}, {5, 15}, {20, 5}, {130, 2}, {130, 4}} {
		d := newDesk(t, size[0], size[1])
		d.Press("\r\rqqjjcx\t\x03qdn/x\x03fquoted\r")
		d.Await("the hits", func() bool { return d.top().(*hitList).done })
		d.Press("j\rqqT")
		d.Await("the stats", func() bool { return d.top().(*statsView).stats != nil })
		d.Press("Gq")
		if d.Env.Stack.Top().Mode() != "sessions" {
			t.Errorf("%v: the mode is %s", size, d.Env.Stack.Top().Mode())
		}
	}
}
