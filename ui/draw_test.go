package ui

import (
	"fmt"
	"strings"
	"testing"

	"pimux/panes"
	"pimux/sessions/api"
	"pimux/ui/base"
	"pimux/ui/fleet"
)

const prefix, esc = "\x02", "\x1b"

func TestSidebarAndFrameSayWhatMembersDo(t *testing.T) {
	s := newStage(t, 80, 24, development())
	s.output("7f3a9c/tester", "the tester's Pi")
	s.press(prefix + "w")
	s.shows("pimux · shop-api", "development   1/4 $0.63", "done · 12k tok · $0.21", "▸◐ tester             0:41", "   edit parser.go",
		"waits for tester, impl…", "36k tok · $0.63", "◐ tester · working", "41% ctx · $0.21", "│the tester's Pi", " FLEET  ↑↓ select", "esc lead")
	s.press("jj")
	s.shows("○ reviewer · waiting", "task: the text of reviewer")
	s.press("\x1b[H", "j")
	s.shows("Add discount codes", "╭ ✓ architect ─", "▼")
}

func TestSidebarWithSixtyFourMembers(t *testing.T) {
	var tasks []string
	for i := range 64 {
		tasks = append(tasks, fmt.Sprintf("worker-%02d running", i))
	}
	tasks[50] = "worker-50 needs_input"
	s := newStage(t, 80, 24, teamOf(tasks...))
	s.shows("worker-00", "↓ 48 more", "1 needs you")
	s.press(prefix + "w")
	s.shows("▸◆ worker-50     needs you", "↑ ")
	s.press("\x1b[F")
	s.shows("▸◐ worker-63", "!↓ 1")
	s.press("/r-1")
	s.shows("▸◐ worker-10", "worker-19", "!◐ worker-20", "filter › r-1")
	s.press("\r", esc, " ")
	s.shows("▸› development", "!◐ worker-10   ")
	s.press("a")
	s.shows("▸◆ worker-50", " WATCH ")
	s.press("g")
	if _, shown := s.view.Shown["7f3a9c/worker-50"]; !shown || len(s.view.Shown) != 2 {
		t.Errorf("the grid shows %v", s.view.Shown)
	}
	s.shows("+63 off the grid")
}

func TestTheSidebarCutsNoNameForANoteAndNoCost(t *testing.T) {
	newStage(t, 60, 30, held()).shows("▾ develop", "◆ implementer", "!$0…")
	team := development()
	team.Members[0].Usage.Tokens, team.Members[0].Usage.Cost = 123_000, 12.34
	newStage(t, 100, 30, team).shows("done · $12.34")
}

func TestBordersStayStraight(t *testing.T) {
	team := development()
	team.Members[1].DisplayName = strings.Repeat("試験担当者", 8) + "\x1b[31m[red]"
	s := newStage(t, 80, 24, team)
	var text strings.Builder
	for _, cluster := range []string{"❤️", "👨‍👩‍👧", "🇯🇵", "本"} {
		for _, lead := range []int{48, 49} {
			text.WriteString(strings.Repeat("x", lead) + cluster + "\r\n")
		}
	}
	s.output("7f3a9c/tester", text.String())
	s.press(prefix + "2")
	s.shows("試験担当者試験担…  0:41", "x本│", "x👨‍👩‍👧│")
	for y := range 22 {
		for _, x := range []int{28, 79} {
			if got, _, _ := s.sim.Get(x, y); !strings.ContainsAny(got, "│╭╮╰╯") {
				t.Errorf("cell %d,%d is %q:\n%s", x, y, got, s.screen())
			}
		}
	}
}

func TestEveryViewFitsEverySize(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {5, 2}, {20, 5}, {60, 12}, {80, 24}, {300, 90}} {
		for _, keys := range []string{"", "w", "w/x", "g", "v", "z", "G", "2\rone\ntwo @", "2[/", ":", "?", "2x", ":list\r", "bw", "B", "Ba", "2f", "2c\r", "y", "3", "4"} {
			s := newStage(t, size[0], size[1], held())
			s.screens["7f3a9c/tester"] = &panes.Screen{}
			rows := strings.Split(s.press(prefix+keys, "\x1b[<0;3;3M\x1b[<32;40;9M\x1b[<0;40;9m", prefix+keys), "\n")
			if size[0] >= 20 && !strings.Contains(rows[len(rows)-1], s.app.hints.badge()) {
				t.Errorf("%v after %q: the hint row is %q", size, keys, rows[len(rows)-1])
			}
		}
	}
}

func BenchmarkFrame(b *testing.B) {
	for name, changing := range map[string]int{"echo": 1, "flood": 38} {
		b.Run(name, func(b *testing.B) {
			s := newStage(b, 150, 42, development())
			var screens [2]*panes.Screen
			for i := range screens {
				line := func(n int) string { return "\r\n" + strings.Repeat(fmt.Sprintf("\x1b[3%dmsome words ", n), 10) }
				s.output(api.LeadPane, strings.Repeat(line(7), 38)+strings.Repeat(line(i), changing))
				screens[i] = s.screens[api.LeadPane]
			}
			for i := 0; b.Loop(); i++ {
				s.screens[api.LeadPane] = screens[i%2]
				s.app.env.App.ForceDraw()
			}
		})
	}
}

func TestHiddenSidebarSlidesInWithoutAResize(t *testing.T) {
	s := newStage(t, 80, 24, development())
	s.press(prefix + "b")
	s.shows("!shop-api")
	s.output("7f3a9c/tester", "the first column")
	s.press(prefix + "w")
	s.shows("shop-api", "│the first column")
	if got := s.view.Shown["7f3a9c/tester"]; got != s.view.Default || got.Cols != 78 {
		t.Errorf("the view is %+v", s.view)
	}
}

func TestHiddenPanesKeepTheirSizeThroughAZoom(t *testing.T) {
	s := newStage(t, 80, 24)
	for _, want := range []panes.Size{{Cols: 80, Rows: 23}, {Cols: 50, Rows: 20}} {
		s.press(prefix + "z")
		if s.view.Shown[api.LeadPane] != want || s.view.Default != (panes.Size{Cols: 50, Rows: 20}) {
			t.Errorf("the view is %+v, want the lead at %v", s.view, want)
		}
	}
}

func TestSidebarSlidesInOnANarrowScreen(t *testing.T) {
	s := newStage(t, 50, 10)
	s.shows("!pimux ·")
	s.press(prefix + "w")
	if got := base.Area(s.app.nav.sidebar).W; got != minSidebar || s.view.Shown[api.LeadPane].Cols != 48 {
		t.Errorf("the sidebar has %d columns, and the view is %+v", got, s.view)
	}
}

func TestEachSourceGetsOnlyWhatIsMeantForIt(t *testing.T) {
	s, far := newStage(t, 100, 40, development()), newStage(t, 100, 40)
	other := fleet.NewSource(t.Context(), s.app.env, far)
	other.Key, other.Panes = "far/", far
	s.app.roster.Sources = append(s.app.roster.Sources, other)
	s.app.update(other, fleetOf(development())) // the same ids as here
	s.app.nav.Open(s.app.roster.Find(other.MemberID("7f3a9c", "tester")))
	s.press("\r", "hello\r", esc, "i", "typed")
	s.called()
	far.called(`steer {"session_id":"7f3a9c","member":"tester","message":"hello"}`)
	if len(s.written)+len(s.view.Shown) > 0 || far.written["7f3a9c/tester"] != "typed" || far.view.Focus != "7f3a9c/tester" {
		t.Errorf("here: %q and %+v; there: %q and %+v", s.written, s.view, far.written, far.view)
	}
}

func TestTextIsNeverReadAsTags(t *testing.T) {
	const tagged = "[red]a[-]"
	team := held()
	team.Team, team.Goal, team.Members[1].DisplayName = tagged, tagged, tagged
	team.Tasks[2].Reason = "asks: " + tagged
	for _, keys := range []string{"2", "2x", "2f", "3", "G", "B", "Ba" + tagged, "y", ":" + tagged, ":" + tagged + "\r", "w/" + tagged, "2\r" + tagged} {
		s := newStage(t, 120, 30, team)
		screen := s.press(prefix + keys)
		if n := strings.Count(screen, "[red]"); n == 0 || n != strings.Count(screen, tagged) {
			t.Errorf("after %q:\n%s", keys, screen)
		}
	}
}
