package sessions

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTheFeedIsTheSameLiveAndReplayed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := play(t)
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 6).Draw(t, "speakers") {
			w.Note(EventEdit, name, "x.go")
			_, _, _ = w.Chat(name, rapid.SampledFrom([]string{"a", Lead, All}).Draw(t, "to"), "hello", w.now) // a refusal adds nothing
			_ = w.Ask(name, "why?", w.now)
			w.commit()
		}
		replayed, _, err := Replay(bytes.NewReader(w.journal), nil)
		must(t, err)
		after := rapid.IntRange(0, w.FeedLen()).Draw(t, "after")
		live, err := json.Marshal(w.Feed(after))
		must(t, err)
		again, err := json.Marshal(replayed.Feed(after))
		must(t, err)
		if !bytes.Equal(live, again) || len(w.Feed(after)) != w.FeedLen()-after {
			t.Fatalf("live:\n%s\nreplayed:\n%s", live, again)
		}
	})
}

func TestAMemberAndTheLeadCannotAskAndAnswerForever(t *testing.T) {
	w := newWorld(t, Limits{Concurrency: 1, Messages: 1}, assign("a"))
	answer := func(from string) {
		_, _, err := w.Steer(Steering{From: from, To: "a", Text: "because"}, w.now)
		must(t, err)
	}
	for range maxQuestions {
		must(t, w.Ask("a", "why?", w.now))
		answer(Lead)
	}
	if err := w.Ask("a", "why?", w.now); err == nil || !strings.Contains(err.Error(), "blocked") {
		t.Fatalf("one more question gives %v", err)
	}
	must(t, w.CheckBudget("a", w.limits))
	answer(Person)
	must(t, w.Ask("a", "and why?", w.now))
	if queue := w.Queue(Lead); len(queue) != 1 || queue[0].Text != "and why?" {
		t.Errorf("the lead has %+v to answer", queue)
	}
}

func TestChatNeitherAnswersNorReopens(t *testing.T) {
	w := newWorld(t, Limits{Concurrency: 3}, assign("a"), assign("b"), assign("c"))
	w.finish("c")
	must(t, w.Ask("b", "why?", w.now))
	for _, to := range []string{"@B", "c"} {
		if _, note, err := w.Chat("a", to, "hello", w.now); err != nil || !strings.Contains(note, "Do not wait") {
			t.Errorf("to %s: %q, %v", to, note, err)
		}
	}
	if sent, _, _ := w.Chat("a", All, "hello", w.now); len(sent) != 1 || sent[0].To != "b" {
		t.Errorf("all is %+v", sent)
	}
	if sent, _, _ := w.Chat("a", "User", "hello", w.now); len(sent) != 1 || sent[0].To != Person || sent[0].State != Delivered {
		t.Errorf("the user gets %+v", sent)
	}
	w.commit()
	if w.working("b") || w.Graph.Len() != 3 {
		t.Errorf("chat set a member going: %+v", w.Graph.Tasks())
	}
}

func TestANewOutsideSessionRepeatsNoID(t *testing.T) {
	first := func(created time.Time) Message {
		outside := New(Header{ID: Outside, Created: created})
		m, err := outside.Tell(Person, "calm-owl", "one", "hello", created)
		must(t, err)
		if len(outside.Awaiting("one")) != 1 || len(outside.Awaiting("another")) != 0 {
			t.Error("the message is not for its reader alone")
		}
		return m
	}
	if a, b := first(time.Unix(1, 0)), first(time.Unix(2, 0)); a.ID == b.ID {
		t.Errorf("both are %s", a.ID)
	}
}

func TestAQueueIsBounded(t *testing.T) {
	for text, room := range map[string]int{"short": MaxQueued, strings.Repeat("x", MaxText): MaxQueuedText / MaxText} {
		w := newWorld(t, Limits{Concurrency: 1}, assign("a"), assign("b", "a"))
		steer := func(to string) error {
			_, _, err := w.Steer(Steering{From: Person, To: to, Text: text}, w.now)
			return err
		}
		for range room {
			must(t, steer("b"))
		}
		w.commit()
		w.refused(steer("b"), "the limit is 1000, or 16 MiB")
		w.refused(steer(All), "b has")
		_, _, err := w.Chat("a", "b", text, w.now)
		w.refused(err, "b has")
		if a, b := len(w.Queue("a")), len(w.Queue("b")); a != 1 || b != room {
			t.Errorf("a has %d messages and b %d, want its task and %d", a, b, room)
		}
	}
}
