package ui

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/command"
	"pimux/sessions/store"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

const prose = "The parser keeps `quoted` keys, and **refuses** a key that is given twice: naïve callers see an error. "

// A scene is what the server and the disk hold. Its size n counts what the scene is named after.
type scene func(b *testing.B, root string, n int) (api.Fleet, map[string]any)

// BenchmarkViews gives the time for which a view holds the UI goroutine: at worst while it opens, and
// as medians for a new state of the fleet, a page down or up, and a typed letter. "shown" is the time
// until it has its content, background work included.
func BenchmarkViews(b *testing.B) {
	const mb = 1 << 20
	members, tasks, stored := []int{4, 64, 256}, []int{10, 300, 1000, 10_000}, []int{100, 1000, 10_000}
	for _, c := range []struct {
		name               string
		scene              scene
		sizes              []int
		open, shows, input string
	}{
		{"fleet/members", manyMembers, members, "w", "FLEET", "/"},
		{"fleet/teams", manyTeams, []int{10, 100, 1000}, "w", "FLEET", "/"},
		{"watch/members", manyMembers, members, "1", "WATCH", "\r"},
		{"grid/members", manyMembers, members, "g", "m-0 · working", ""},
		{"palette/members", manyMembers, members, ":", "Commands", "a"},
		{"help/members", manyMembers, members, "?", "Keys", "a"},
		{"card/tasks", manyTasks, tasks, "G", "WATCH", ""},
		{"board/tasks", manyTasks, tasks, "B", "task: ", "/"},
		{"plan/tasks", manyTasks, tasks, "y", "task: ", ""},
		{"card/bytes", longTexts, []int{1000, mb}, "G", "WATCH", ""},
		{"question/bytes", longTexts, []int{1000, mb}, "a", "asks", "\r"},
		{"feed/messages", manyMessages, []int{100, 10_000}, "f", "quoted", "\r"},
		{"chat/messages", manyMessages, []int{100, 10_000}, "C", "quoted", "\r"},
		{"diff/lines", longDiff, []int{1000, 100_000}, "1d", "quoted", ""},
		{"browser/sessions", manySessions, stored, "s", "owner-", "/"},
		{"search/sessions", manySessions, stored, "sfrefuses a key\r", "1 of ", ""},
		{"stats/sessions", manySessions, stored, "S", "cache rd", ""},
		{"stats/tasks", manyTasks, tasks, "S", "cache rd", ""},
		{"reader/entries", longTranscript, []int{100, 10_000, 100_000}, "t", "quoted", "/"},
		{"reader/bytes", longLine, []int{mb / 10, 10 * mb}, "t", "quoted", "/"},
	} {
		for _, n := range c.sizes {
			b.Run(fmt.Sprint(c.name, "=", n), func(b *testing.B) {
				root := b.TempDir()
				fleet, answers := c.scene(b, root, n)
				times := map[string][]time.Duration{}
				for b.Loop() {
					s := &timedStage{stage: newStage(b, 150, 42), answers: answers, posted: make(chan func(), 1000)}
					s.files = command.NewLocal(root, api.Person, command.Sessions{Live: func(context.Context) ([]view.Session, error) { return fleet.Sessions, nil }})
					s.start(s, fleet)
					s.app.ticking = true
					s.frame(func() {})
					start := time.Now()
					times["open"] = append(times["open"], s.open(prefix+c.open, c.shows))
					times["shown"] = append(times["shown"], time.Since(start))
					for _, key := range []string{"\x1b[5~", "\x1b[6~", "\x1b[6~", "\x1b[5~"} {
						times["redraw"] = append(times["redraw"], s.frame(func() { s.app.env.Changed(); s.app.update(s.source, fleet) }))
						times["scroll"] = append(times["scroll"], s.frame(func() { s.hasten(key) }))
					}
					s.hasten(c.input)
					if c.input != "" {
						for _, key := range "parse" {
							times["type"] = append(times["type"], s.frame(func() { s.hasten(string(key)) }))
						}
					}
					s.app.env.Stack.CloseAll()
				}
				b.ReportMetric(0, "ns/op")
				for what, all := range times {
					slices.Sort(all)
					b.ReportMetric(all[len(all)/2].Seconds()*1000, what+"-ms")
				}
			})
		}
	}
}

// A timedStage runs background work beside the UI goroutine, as the real terminal does.
type timedStage struct {
	*stage
	answers map[string]any
	files   command.Local
	posted  chan func()
}

func (s *timedStage) Go(f func())   { go f() }
func (s *timedStage) Post(f func()) { s.posted <- f }

func (s *timedStage) Call(ctx context.Context, name string, args, result any) error {
	if s.files.Has(name) {
		return s.files.Call(ctx, name, args, result)
	}
	if answer, ok := s.answers[name]; ok {
		reflect.ValueOf(result).Elem().Set(reflect.ValueOf(answer))
	}
	return nil
}

func (s *timedStage) frame(event func()) time.Duration {
	start := time.Now()
	event()
	s.app.env.App.ForceDraw()
	return time.Since(start)
}

// open presses keys and waits for a text, and returns the longest frame. A search waits for the listing.
func (s *timedStage) open(keys, text string) (longest time.Duration) {
	await := func(text string) {
		for !strings.Contains(s.sim.Text(), text) {
			select {
			case f := <-s.posted:
				longest = max(longest, s.frame(f))
			case <-time.After(time.Minute):
				s.t.Fatalf("waited for %q:\n%s", text, s.sim.Text())
			}
		}
	}
	for _, ev := range input.Decode(keys) {
		if s.app.nav.keyMode() == "sessions" {
			await("owner-")
		}
		longest = max(longest, s.frame(func() { s.app.router.handle(ev) }))
	}
	await(text)
	return longest
}

func manyMembers(_ *testing.B, _ string, n int) (api.Fleet, map[string]any) {
	var tasks []string
	for i := range n {
		tasks = append(tasks, fmt.Sprintf("m-%d running", i))
	}
	return fleetOf(teamOf(tasks...)), nil
}

func manyTeams(_ *testing.B, _ string, n int) (fleet api.Fleet, _ map[string]any) {
	for i := range n {
		team := development()
		team.ID = fmt.Sprintf("%08x", i)
		fleet.Sessions = append(fleet.Sessions, team)
	}
	return fleetOf(fleet.Sessions...), nil
}

// manyTasks are in layers of three. Half are done, and the others are a plan that waits for approval.
func manyTasks(b *testing.B, root string, n int) (api.Fleet, map[string]any) {
	fleet, _ := manyMembers(b, root, min(n, 64))
	team := &fleet.Sessions[0]
	team.Tasks = make([]view.Task, n)
	for i := range team.Tasks {
		t, member := &team.Tasks[i], &team.Members[i%len(team.Members)]
		t.ID, t.Member, t.Text = fmt.Sprint("step-", i), member.Name, strings.Repeat(prose, 5)
		member.Task, member.Unseen = t.ID, true
		if i >= 3 {
			t.DependsOn = []string{team.Tasks[i-3].ID, team.Tasks[i/3*3-1].ID}
		}
		if i < n/2 {
			t.Status, t.Summary, t.Runs = graph.Completed, strings.Repeat(prose, 3), []graph.Run{{Start: noon, End: noon.Add(time.Minute)}}
		} else {
			hold(t, graph.HoldPlan)
		}
	}
	return fleet, map[string]any{api.Status.Name: api.Listing{*team}}
}

func longTexts(_ *testing.B, _ string, n int) (api.Fleet, map[string]any) {
	team, text := held(), strings.Repeat(prose, n/len(prose))
	team.Goal, team.Tasks[0].Summary, team.Tasks[2].Reason = text, text, "asks: "+text
	return fleetOf(team), nil
}

func manyMessages(_ *testing.B, _ string, n int) (api.Fleet, map[string]any) {
	var entry sessions.Entry
	entry.Time, entry.Kind, entry.Who, entry.To = noon, sessions.EventMessage, "tester", "reviewer"
	entry.State, entry.Text = sessions.Delivered, strings.Repeat(prose, 5)
	return fleetOf(development()), map[string]any{api.Feed.Name: api.FeedPage{Entries: slices.Repeat([]sessions.Entry{entry}, n)}}
}

func longDiff(_ *testing.B, _ string, n int) (api.Fleet, map[string]any) {
	team, file := development(), "diff --git a/a.go b/a.go\n@@ -7,25 +7,25 @@\n"+strings.Repeat("-"+prose+"\n+"+prose+prose+"\n", 25)
	team.Base = "c0ffee"
	return fleetOf(team), map[string]any{api.Diff.Name: api.Changes{Patch: strings.Repeat(file, n/50)}}
}

func writeFile(b *testing.B, path string, data []byte) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

func replies(text string, n int) []byte {
	const reply = `{"type":"message","message":{"role":"assistant","content":%q,"usage":{"input":9,"cost":{"total":0.01}}}}` + "\n"
	return slices.Repeat(fmt.Appendf(nil, reply, text), n)
}

func manySessions(b *testing.B, root string, n int) (api.Fleet, map[string]any) {
	b.Setenv("XDG_DATA_HOME", b.TempDir())
	stored, err := store.Register(root)
	if err != nil {
		b.Fatal(err)
	}
	for i := range n {
		team := teamOf("architect completed", "tester completed", "implementer completed", "reviewer completed")
		team.ID, team.Owner, team.Goal, team.Status = fmt.Sprintf("%08x", i), fmt.Sprint("owner-", i), prose, graph.Completed
		team.Created = noon.Add(time.Duration(i*7919%n) * time.Minute)
		state, err := json.Marshal(struct {
			Format int `json:"format"`
			view.Session
		}{sessions.Format, team})
		if err != nil {
			b.Fatal(err)
		}
		for name, data := range map[string][]byte{"state.json": state, "journal.ndjson": nil, "tester.jsonl": replies(prose, 10)} {
			writeFile(b, filepath.Join(stored.Dir(team.ID), name), data)
		}
	}
	return fleetOf(development()), nil
}

func leadWith(b *testing.B, root string, transcript []byte) (api.Fleet, map[string]any) {
	fleet := fleetOf()
	fleet.Panes[0].Transcript = writeFile(b, filepath.Join(root, "lead.jsonl"), transcript)
	return fleet, nil
}

func longTranscript(b *testing.B, root string, n int) (api.Fleet, map[string]any) {
	return leadWith(b, root, replies(strings.Repeat(prose, 5), n))
}

func longLine(b *testing.B, root string, n int) (api.Fleet, map[string]any) {
	return leadWith(b, root, append(replies("Hello.", 1), replies(strings.Repeat(prose, n/len(prose)), 1)...))
}
