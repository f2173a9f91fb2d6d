package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/reader"
	"pimux/ui/term"
)

// A desk is a Browser on a simulated screen, with no server. What needs one is tested in cmd/pimux.
type desk struct {
	*Browser
	t      *testing.T
	sim    *term.Sim
	posted chan func()
	left   bool
}

// newDesk has two live sessions, and a folder of another tool that holds a transcript.
func newDesk(t *testing.T, w, h int) *desk {
	root := t.TempDir()
	dir := sessions.NewStore(root).Dir("elsewhere")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "sessions", "transcript", "testdata"))); err != nil {
		t.Fatal(err)
	}
	d := &desk{t: t, sim: term.NewSim(w, h), posted: make(chan func(), 1000)}
	host := &reader.Host{Theme: themes.Default(), Keys: keymap.Default(), Go: func(f func()) { go f() }, Post: func(f func()) { d.posted <- f }}
	d.Browser = New(host, Options{Project: api.Project{Root: root}, Done: func() { d.left = true }})
	t.Cleanup(d.Close)
	d.SetLive([]sessions.View{live("aaaa", "Mend the roof", time.Hour, 1, graph.NeedsInput), live("bbbb", "Paint the fence", 48*time.Hour, 2, graph.Completed)})
	for d.loaded < d.asked {
		d.next("the listing")
	}
	return d
}

func live(id, goal string, age time.Duration, cost float64, status graph.Status) sessions.View {
	start, usage := time.Now().Add(-age), sessions.Usage{Tokens: 100, Cost: cost}
	task := graph.Task{ID: "builder", Member: "builder", Status: status, Summary: "It is done.", Runs: []graph.Run{{Start: start, End: start.Add(time.Minute)}}}
	return sessions.View{
		ID: id, Team: "crew", Goal: goal, Owner: "owner-of-" + id, Status: status, Created: start, Usage: usage,
		Tasks: []sessions.TaskView{{Task: task}}, Members: []sessions.MemberView{{Name: "builder", Task: "builder", Usage: usage}},
	}
}

func (d *desk) next(what string) {
	d.t.Helper()
	select {
	case f := <-d.posted:
		f()
	case <-time.After(time.Minute):
		d.t.Fatalf("waited for %q:\n%s", what, d.screen())
	}
}

func (d *desk) screen() string {
	d.sim.Clear()
	w, h := d.sim.Size()
	d.Draw(d.sim, cells.Rect{W: w, H: h})
	return d.sim.Text()
}

func (d *desk) press(keys string) {
	for _, ev := range input.Decode(keys) {
		d.screen()
		d.Handle(ev)
	}
}

func (d *desk) shows(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		for !strings.Contains(d.screen(), text) {
			d.next(text)
		}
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
	d.shows("foreign", "needs you", "Mend the roof", "of-aaaa", "1h", "$2.00")
	d.lists("elsewhere aaaa bbbb")
	d.press("s")
	d.lists("bbbb aaaa elsewhere")
	d.shows("owner owner-of-bbbb", "It is done.")
	d.press("/ROOF crew\r")
	d.lists("aaaa")
	if d.press("q"); d.left {
		t.Error("the first step back only clears the filter")
	}
	d.lists("bbbb aaaa elsewhere")
	if d.press("q"); !d.left {
		t.Error("the second step back leaves")
	}
}

func TestTheSelectionStaysWhenASessionAppears(t *testing.T) {
	d := newDesk(t, 150, 30)
	d.press("j")
	d.SetLive(append([]sessions.View{live("cccc", "New", time.Minute, 0, graph.Running)}, d.live...))
	d.press("d")
	d.shows("Delete aaaa?")
	if d.press("n"); d.Mode() != "sessions" {
		t.Errorf("the mode is %s", d.Mode())
	}
}

func TestAForeignFolderIsReadAndNotChanged(t *testing.T) {
	d := newDesk(t, 80, 24)
	d.press("d")
	d.shows("another tool wrote elsewhere")
	d.press("\r")
	d.shows("every-kind", "Quoted keys work.")
	d.press("\rg")
	d.shows("Keep the public API")
	if d.press("qq"); d.Mode() != "sessions" || d.left {
		t.Errorf("the mode is %s", d.Mode())
	}
}

func TestSearchOpensAtTheHit(t *testing.T) {
	d := newDesk(t, 80, 24)
	d.press("flexer drops\r")
	d.shows("1 of 1", "every-kind  thinking  The lexer drops quotes.")
	d.press("\r")
	d.shows("I should read it first.", "/lexer drops")
}

func TestStats(t *testing.T) {
	d := newDesk(t, 100, 40)
	d.ShowStats("")
	d.shows("3 sessions", "$3.09", "acme/large-0301", "timeline", "+1:00")
	if d.press("q"); !d.left {
		t.Error("stats that were asked for alone lead straight back")
	}
}

func TestEveryScreenFitsAnySize(t *testing.T) {
	for _, size := range [][2]int{{0, 0}, {1, 1}, {3, 3}, {5, 15}, {20, 5}, {130, 2}, {130, 4}} {
		d := newDesk(t, size[0], size[1])
		d.press("\r\rqqjjcx\t\x03qdn/x\x03fquoted\r")
		for hits := d.top().(*hitList); !hits.done; {
			d.next("the hits")
		}
		d.press("j\rqqT")
		for d.screen(); d.top().(*statsView).stats == nil; {
			d.next("the stats")
		}
		if d.press("Gq"); d.Mode() != "sessions" {
			t.Errorf("%v: the mode is %s", size, d.Mode())
		}
	}
}
