package sessions

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyHistoryReplaysUpToAnyCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := play(t)
		w.checkCut(len(w.journal))
		w.checkCut(rapid.IntRange(0, len(w.journal)).Draw(t, "cut"))
	})
}

func (w *world) checkCut(cut int) {
	whole := bytes.LastIndexByte(w.journal[:cut], '\n') + 1
	s, size, err := Replay(bytes.NewReader(w.journal[:cut]), nil)
	must(w.t, err)
	if got := dump(w.t, s); size != int64(whole) || got != w.states[whole] {
		w.t.Fatalf("cut at %d: %d bytes give\n%s\nwant %d and\n%s", cut, size, got, whole, w.states[whole])
	}
}

func shortStory(t rapid.TB) *world {
	w := newWorld(t, Limits{Concurrency: 1}, assign("a"), assign("b", "a"))
	w.finish("a")
	_, _, err := w.Steer(Steering{From: Person, To: "b", Text: "two\nlines, 日本"}, w.now)
	must(t, err)
	w.commit()
	return w
}

func TestJournalCutAtEveryByte(t *testing.T) {
	w := shortStory(t)
	for cut := range len(w.journal) + 1 {
		w.checkCut(cut)
	}
}

func TestDamageInTheMiddleIsNamed(t *testing.T) {
	lines := bytes.SplitAfter(shortStory(t).journal, []byte("\n"))
	for want, second := range map[string]string{
		"line 2 is damaged":         "garbage\n",
		"record 3 follows record 1": "",
		"upgrade pimux":             `{"seq":2,"session":{"format":99}}` + "\n",
	} {
		s, _, err := Replay(strings.NewReader(string(lines[0])+second+string(lines[2])), nil)
		if err == nil || !strings.Contains(err.Error(), want) || s.Seq != 1 {
			t.Errorf("got record %d and %v, want record 1 and %q", s.Seq, err, want)
		}
	}
}

// FuzzJournal checks that no journal makes a resume panic, and that what follows an
// accepted journal is accepted too.
func FuzzJournal(f *testing.F) {
	f.Add(shortStory(f).journal)
	f.Add([]byte(`{"seq":1,"session":{"result":"gone"},"members":[{"name":"a"},{"name":"b"}],` +
		`"tasks":[{"id":"a","member":"a","status":"failed","progress":{"prompt":"gone"}}]}` + "\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, size, err := Replay(bytes.NewReader(data), nil)
		w := &world{State: s, t: t, limits: Limits{Concurrency: 2}, journal: bytes.Clone(data[:size]), states: map[int]string{}}
		w.Recover(ServerLost)
		w.Work()
		if err != nil {
			return
		}
		w.Adopt("another owner", "")
		for _, m := range w.Members {
			w.Forget(m.Name)
			_, _, _ = w.Steer(Steering{From: Person, To: m.Name, Text: "guidance"}, w.now)
		}
		_ = w.Resume(w.now)
		w.commit()
		_, _, err = Replay(bytes.NewReader(w.journal), nil)
		must(t, err)
	})
}
