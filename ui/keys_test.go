package ui

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pimux/keymap"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/vlist"
)

func TestEveryBoundActionExists(t *testing.T) {
	actions := newStage(t, 80, 24).app.actions()
	for _, mode := range []string{base.ModePane, base.ModePrefix, base.ModeFleet, base.ModeWatch, base.ModeExited} {
		for _, b := range keymap.Default().Bindings(mode) {
			if actions[b.Action].Run == nil && !vlist.IsMotion(b.Action) {
				t.Errorf("%s binds %q, which is not in the table", mode, b.Action)
			}
		}
	}
}

func TestOnlyPaneModeTypesIntoAPane(t *testing.T) {
	s := newStage(t, 80, 24, development())
	s.press("hi\x03", prefix+prefix, prefix+"2", "y", esc, "\x1b[27;1:2u\x1b[27;1:2u")
	s.shows(" FLEET ")
	s.press("i", "yes")
	if s.written[api.LeadPane] != "hi\x03\x02" || s.written["7f3a9c/tester"] != "yes" {
		t.Errorf("written: %q", s.written)
	}
}

func TestAKeyThatCannotActSaysWhy(t *testing.T) {
	s := newStage(t, 100, 24)
	for keys, why := range map[string]string{
		"n": "There is no other pane", "G": "There is no team yet", "7": "There is no pane 7", "Q": "ctrl+b Q does nothing; ctrl+b ? lists the keys",
	} {
		s.press(prefix + keys)
		s.shows(why)
		s.press("x")
		s.shows("!" + why)
	}
}

func TestOnlyTheClientThatTypedFollowsACue(t *testing.T) {
	s, fleet := newStage(t, 80, 24, development()), fleetOf(development())
	fleet.Cue = api.Cue{Seq: 1, Show: api.CueFleet}
	s.update(fleet)
	s.shows(" PANE ")
	s.press("\x1b[B")
	fleet.Cue.Seq++
	s.update(fleet)
	s.shows(" FLEET ")
}

func TestAttention(t *testing.T) {
	s, team := newStage(t, 80, 24, development()), development()
	team.Tasks[2].Status, team.Tasks[2].Reason = graph.NeedsInput, "Trust this folder?"
	team.Tasks[1].Status, team.Members[1].Unseen = graph.Completed, true
	s.update(fleetOf(team))
	s.update(fleetOf(team))
	if want := []string{"bell", "implementer needs you: Trust this folder?"}; !slices.Equal(s.alerts, want) {
		t.Errorf("alerts %q, want %q", s.alerts, want)
	}
	if s.title != "◆ 1 needs you • 1 new pimux · shop-api" {
		t.Errorf("title %q", s.title)
	}
	s.press(prefix + "a")
	s.shows("▸◆ implementer")
	s.called()
	s.press("a")
	s.shows("▸✓ tester", "!1 new")
	s.called(`seen {"session_id":"7f3a9c","member":"tester"}`)
}

func TestNoTimerUnlessATaskRuns(t *testing.T) {
	s := newStage(t, 80, 24, teamOf("a completed", "b needs_input", "c waiting b"))
	if len(s.timers) > 0 {
		t.Error("a timer was set")
	}
}

func TestSteering(t *testing.T) {
	s := newStage(t, 80, 24, development())
	s.press(prefix+"2\r", "a draft", "\t", "now\r", "then\x1b\r", "@All, stop\x18", "@rev\t@architect look at @x\r")
	s.called(
		`steer {"session_id":"7f3a9c","member":"implementer","message":"now"}`,
		`steer {"session_id":"7f3a9c","member":"implementer","message":"then","later":true}`,
		`steer {"session_id":"7f3a9c","member":"all","message":"stop","interrupt":true}`,
		`steer {"session_id":"7f3a9c","member":"reviewer","message":"look at @x"}`,
		`steer {"session_id":"7f3a9c","member":"architect","message":"look at @x"}`)

	s.press("@nobody hello\r")
	s.shows("@nobody is not in this team", "› @nobody hello")
	s.refuse = errors.New("the session is archived")
	s.press("\x15@src/a.go is wrong\r")
	s.shows("Not sent to implementer", "› @src/a.go is wrong")

	s.press(esc, "p")
	s.shows("steer tester › a draft")
	s.press("\r", "\x1b[A\x1b[A")
	s.shows("look at @x")
}

func TestReceipts(t *testing.T) {
	team := development()
	team.Messages = []sessions.Message{
		{From: sessions.Person, To: "implementer", Text: "one", State: sessions.Undeliverable, Error: "cancelled"},
		{From: sessions.Person, To: "tester", Text: "two", State: sessions.Delivered},
		{From: sessions.Lead, To: "tester", Text: "three", State: sessions.Queued},
	}
	s := newStage(t, 80, 24, team)
	s.press(prefix + "2")
	s.shows("last: ✓ delivered")
	s.press("\r")
	s.shows("implementer (cancelled) one", "✗ failed", "tester two", "!three")
}

func TestPaletteFillsInTheSelection(t *testing.T) {
	s := newStage(t, 100, 30, development())
	s.press(prefix+"2", ":steer don't stop\r", ":steer reviewer 'a  b'\r", ":run --team t fix it\r", ":retry\r")
	s.called(
		`steer {"session_id":"7f3a9c","member":"tester","message":"don't stop"}`,
		`steer {"session_id":"7f3a9c","member":"reviewer","message":"a  b"}`,
		`run {"goal":"fix it","team":"t","background":true}`)
	s.shows("tester has nothing to try again")

	s.press(":close --mode delete\r")
	s.shows("Close this session?", "pimux close 7f3a9c --mode delete")
	s.called()
	s.refuse = api.Errorf(api.CodeConfirm, "Delete it for good?")
	s.press("y")
	s.shows("Delete it for good?")
	s.refuse = nil
	s.press("y")
	s.called(`close {"session_id":"7f3a9c","mode":"delete"}`, `close {"session_id":"7f3a9c","mode":"delete","yes":true}`)

	s.press(":cancel --nonsense\r")
	s.shows("unknown flag: --nonsense", "cancel [MEMBER] › --nonsense")
	s.press(esc, ":frobnicate it\r")
	s.shows(`There is no command "frobnicate it"`)
}

func TestHintsAndHelpUseTheLiveBindings(t *testing.T) {
	s := newStage(t, 100, 30, development())
	settings := s.app.settings
	settings.Keys, _ = keymap.New(keymap.Overrides{Prefix: "ctrl+a", Modes: map[string]map[string]string{
		base.ModePrefix: {"Q": "detach", "K": ":cancel"},
	}}, []string{"cancel"})
	s.app.configure(settings)
	s.shows("ctrl+a Q detach")
	s.press("\x01?", "run :cancel")
	s.shows("ctrl+a K")
	s.press("\r", "y")
	s.called(`cancel {"session_id":"7f3a9c"}`)
}

func TestSelectionReturnsToTheLeadWhenItsEntryGoes(t *testing.T) {
	s := newStage(t, 80, 24, development())
	s.press(prefix+"2\r", "half a thought")
	if screen := s.update(fleetOf()); !strings.Contains(screen, " PANE ") || s.view.Focus != api.LeadPane {
		t.Errorf("focus %q:\n%s", s.view.Focus, screen)
	}
}

func TestAnyInputAmidAnyChangeKeepsTheScreenWhole(t *testing.T) {
	steps := append(strings.Fields("j k w g v z G b x y n p o ; a i / : ? [ V @ 1 3 r < B f c e S R + m"),
		prefix, prefix, prefix, esc, "\r", "\r", "\t", " ", "\x1b[5~", "\x1b[H", "\x1b[F", "\x1b[200~a\nb\x1b[201~",
		"\x1b[<0;4;7M", "\x1b[<0;29;7M", "\x1b[<0;50;9M", "\x1b[<32;70;30M", "\x1b[<0;70;2m", "\x1b[<64;50;9M", "\x1b[<65;4;9M")
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
	}
	fleets := []api.Fleet{{}, fleetOf(), fleetOf(development()), fleetOf(teamOf("tester failed", "other needs_input")), withGuest(fleetOf(held()))}
	fleets[2].Needs = []api.Need{{Who: "schedule a1", Reason: "paused", Schedule: "a1"}}
	rapid.Check(t, func(r *rapid.T) {
		s := newStage(t, 90, 24, held())
		s.output(api.LeadPane, strings.Repeat("a line\r\n", 30))
		s.output("7f3a9c/tester", "\x1b[?1049h\x1b[?1002hfull screen")
		for range 60 {
			switch n := rapid.IntRange(0, len(steps)+1).Draw(r, "step"); n {
			case len(steps):
				s.update(rapid.SampledFrom(fleets).Draw(r, "fleet"))
			case len(steps) + 1: // keys that come faster than the server answers
				s.hasten(prefix + "[" + rapid.SampledFrom(steps).Draw(r, "hasty") + rapid.SampledFrom(steps).Draw(r, "hasty"))
			default:
				if screen := s.press(steps[n]); !strings.Contains(screen, "\n "+s.app.hints.badge()+" ") {
					r.Fatalf("no hint row:\n%s", screen)
				}
			}
		}
	})
}

func TestAHeldPrefixIsOnePress(t *testing.T) {
	s := newStage(t, 80, 24, development())
	s.press("\x1b[98;5u", "\x1b[98;5:2u", "w")
	s.shows(" FLEET ")
	if len(s.written[api.LeadPane]) > 0 {
		t.Errorf("the lead got %q", s.written)
	}
}
