package history

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

var start = time.Date(2025, 3, 4, 10, 0, 0, 0, time.UTC)

// session has two builders. Each gave one reply for each model, and the second is still running.
func session(t *testing.T, id string, models ...string) view.Session {
	v := view.Session{ID: id, Dir: t.TempDir()}
	for i, name := range []string{"a", "b"} {
		var lines []byte
		for _, model := range models {
			lines = fmt.Appendf(lines, `{"type":"message","message":{"role":"assistant","provider":"p","model":%q,`+
				`"content":"%s says hello","usage":{"input":10,"output":1,"cost":{"total":0.5}}}}`+"\n", model, name)
		}
		if err := os.WriteFile(v.Transcript(name), lines, 0o600); err != nil {
			t.Fatal(err)
		}
		run := graph.Run{Start: start.Add(time.Duration(i) * time.Minute)}
		if i == 0 {
			run.End = start.Add(time.Minute)
		}
		v.Members = append(v.Members, view.Member{Name: name, Role: "builder"})
		v.Tasks = append(v.Tasks, view.Task{ID: name, Member: name, Runs: []graph.Run{run}})
	}
	return v
}

func TestEveryBreakdownAddsUp(t *testing.T) {
	unsaved := view.Session{ID: "3", Members: []view.Member{{Name: "c", Model: "p/z", Usage: sessions.Usage{Tokens: 5, Cost: 0.25}}}}
	stats := Count([]view.Session{session(t, "1", "x"), session(t, "2", "x", "y"), unsaved}, start.Add(3*time.Minute))
	for want, rows := range map[string][]Row{
		"total 71 $3.25 6 360s; ":                               {stats.Total},
		"1 22 $1 2 180s; 2 44 $2 4 180s; 3 5 $0.25 0 0s; ":      stats.Sessions,
		"a 33 $1.5 3 120s; b 33 $1.5 3 240s; c 5 $0.25 0 0s; ":  stats.Members,
		"builder 66 $3 6 360s; c 5 $0.25 0 0s; ":                stats.Roles,
		"p/x 44 $2 4 270s; p/y 22 $1 2 90s; p/z 5 $0.25 0 0s; ": stats.Models,
	} {
		var got string
		for _, r := range rows {
			got += fmt.Sprintf("%s %d $%g %d %gs; ", r.Name, r.Tokens, r.Cost, r.Turns, r.Seconds)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	last := Run{Session: "2", Task: "b", Member: "b", Start: start.Add(time.Minute), End: start.Add(3 * time.Minute)}
	if len(stats.Timeline) != 4 || !reflect.DeepEqual(stats.Timeline[3], last) || stats.Problems != nil {
		t.Errorf("timeline %+v, problems %q", stats.Timeline, stats.Problems)
	}
}

func TestAnUnreadableTranscriptIsNamedAndTheOthersCount(t *testing.T) {
	v := session(t, "1", "x")
	v.Members = append(v.Members, view.Member{Name: "odd"})
	if err := os.MkdirAll(filepath.Join(v.Transcript("odd"), "child"), 0o700); err != nil {
		t.Fatal(err)
	}
	if stats := Count([]view.Session{v}, start); len(stats.Problems) != 1 || stats.Total.Turns != 2 {
		t.Errorf("got %+v", stats)
	}
	if hits, _, err := Search(t.Context(), []view.Session{v}, "hello", 9); len(hits) != 2 || err == nil {
		t.Errorf("got %+v, %v", hits, err)
	}
}

func TestSearchNamesTheSessionAndTheMember(t *testing.T) {
	views := []view.Session{session(t, "1", "x"), session(t, "2", "x")}
	hits, more, err := Search(t.Context(), views, "B SAYS", 2)
	if err != nil || more || len(hits) != 2 || hits[1].Session != "2" || hits[1].Member != "b" {
		t.Errorf("got %+v, %v, %v", hits, more, err)
	}
	if hits, more, _ := Search(t.Context(), views, "hello", 3); len(hits) != 3 || !more {
		t.Errorf("got %d hits, more: %v", len(hits), more)
	}
}

func TestAMemberListedTwiceIsCountedWithoutARace(t *testing.T) {
	v := session(t, "aaaa", "large")
	once := Count([]view.Session{v}, time.Now()).Total.Tokens
	v.Members = slices.Repeat(v.Members, 100)
	if got := Count([]view.Session{v}, time.Now()).Total.Tokens; once == 0 || got != 100*once {
		t.Errorf("got %d tokens, want 100 times %d", got, once)
	}
}
