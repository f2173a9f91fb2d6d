package ui

import (
	"path/filepath"
	"strings"
	"testing"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
)

func withGuest(fleet api.Fleet) api.Fleet {
	fleet.Guests = []api.Pane{{Name: "calm-otter", Model: "p/small", PID: 2, Branch: "fix", Reserved: []string{"docs"}}}
	return fleet
}

func said(session, who, to, text string, state sessions.MessageState) api.FeedPage {
	entry := sessions.Entry{Session: session, Time: noon, Message: text, To: to, State: state,
		Kind: sessions.EventMessage, Who: who, Text: text}
	return api.FeedPage{Entries: []sessions.Entry{entry}, Cursor: map[string]int{session: len(text)}}
}

func TestALongQuestionIsShownInFullAndAnswered(t *testing.T) {
	team := held()
	team.Tasks[2].Reason = "asks: first line" + strings.Repeat("\nmore", 30) + "\nlast line"
	s := newStage(t, 80, 24, team)
	s.press(prefix + "a")
	s.shows("implementer asks", "│ first line", "more lines", "enter answer", "!enter steer")
	s.press("\r", strings.Repeat("\x1b[6~", 4))
	s.shows("last line", "answer implementer ›")
	s.press("cents\r")
	s.called(`steer {"session_id":"7f3a9c","member":"implementer","message":"cents"}`)
}

func TestAChatFollowsTheFleet(t *testing.T) {
	s, fleet := newStage(t, 100, 30, development()), fleetOf(development())
	s.answers["feed"] = said("7f3a9c", sessions.Person, "tester", "hello", sessions.Queued)
	s.press(prefix+"2", "c")
	s.shows("you → tester", "○ queued", "hello")

	s.answers["feed"] = said("7f3a9c", "tester", "lead", "on my way", sessions.Delivered)
	fleet.Version, fleet.Sessions[0].Messages = 1, []sessions.Message{{ID: "hello", State: sessions.Delivered}}
	s.update(fleet)
	s.shows("hello", "on my way", "!queued")
	s.press("\r", "thanks\r")
	s.shows("on my way", " STEER ")
	s.called(
		`feed {"session_id":"7f3a9c","member":"tester","chat":true,"limit":1000}`,
		`feed {"session_id":"7f3a9c","member":"tester","chat":true,"limit":1000,"after":{"7f3a9c":5}}`,
		`steer {"session_id":"7f3a9c","member":"tester","message":"thanks"}`)
}

func TestTheFeedTellsAStartFromAResumption(t *testing.T) {
	var page api.FeedPage
	tell := func(kind sessions.EventKind, who, task string, status graph.Status, text string) {
		page.Entries = append(page.Entries, sessions.Entry{Session: "7f3a9c", Time: noon, Task: task, Status: status, Kind: kind, Who: who, Text: text})
	}
	tell(sessions.EventSession, sessions.Engine, "", graph.Running, "the goal")
	tell(sessions.EventTask, "tester", "tester", graph.Running, "")
	tell(sessions.EventTask, "tester", "tester", graph.Interrupted, "the server ended")
	tell(sessions.EventSession, sessions.Engine, "", graph.Interrupted, "the goal")
	tell(sessions.EventSession, sessions.Engine, "", graph.Running, "the goal")
	tell(sessions.EventTask, "tester", "tester", graph.Running, "the server ended")
	s := newStage(t, 120, 30, development())
	s.answers["feed"] = page
	s.press(prefix + "f")
	s.shows("development  ◐ team started · the goal", "◐ started", "interrupted · the server ended", "◐ team resumed", "◐ resumed", "!resumed ·")
}

func TestAGuestIsListedAndGetsMessages(t *testing.T) {
	s := newStage(t, 100, 30)
	s.update(withGuest(fleetOf(development())))
	s.press(prefix + "1")
	s.shows("calm-otter", "guest", "small · on fix · reserved docs", " CHAT ")
	s.calls = nil
	s.press("\r", "hi\x18")
	s.shows("Only a team's member can be interrupted")
	s.press("\r", prefix+"3", "\r", "@calm\tand you\r")
	s.called(`message {"to":"calm-otter","message":"hi"}`, `message {"to":"calm-otter","message":"and you"}`)
	s.press(prefix+"1", "i")
	s.shows("calm-otter runs in another terminal")
	s.press("\r", "are you")
	s.update(fleetOf(development()))
	s.press(" there")
	s.shows("has left", "› are you there")
}

func TestDraftsOutlastTheirClients(t *testing.T) {
	path := filepath.Join(t.TempDir(), "drafts")
	first, second, third := newStage(t, 80, 24, development()), newStage(t, 80, 24, development()), newStage(t, 80, 24, development())
	saveFirst, saveSecond := first.app.outbox.Restore(path), second.app.outbox.Restore(path)
	first.press(prefix+"2\r", "for tester")
	second.press(prefix+"2", prefix+"3\r", "for implementer")
	for _, save := range []func() error{saveFirst, saveSecond} {
		if err := save(); err != nil {
			t.Fatal(err)
		}
	}
	third.app.outbox.Restore(path)
	third.press(prefix + "2")
	third.shows("› for tester")
	third.press("n")
	third.shows("› for implementer")
}

func TestADoubleClickCopiesAWord(t *testing.T) {
	s := newStage(t, 80, 24)
	s.screen()
	s.output(api.LeadPane, "see src/a.go:12 now")
	const click = "\x1b[<0;37;2M\x1b[<0;37;2m"
	s.press(click)
	s.press(click)
	if strings.Join(s.copied, "|") != "src/a.go:12" {
		t.Errorf("copied %q", s.copied)
	}
}
