package dialog

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/term"
	"pimux/ui/uitest"
	"pimux/ui/vlist"
)

const up, down, left = "\x1b[A", "\x1b[B", "\x1b[D"

func paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func TestDialogsStayInsideTheirAreaAtAnySize(test *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(test, func(t *rapid.T) {
		area := cells.Rect{X: 1, Y: 1, W: rapid.IntRange(0, 24).Draw(t, "w"), H: rapid.IntRange(0, 9).Draw(t, "h")}
		u := uitest.New(test, area.W, area.H)
		form := NewForm(u.Env, "title")
		form.Add("one", "some words\nand more", "")
		form.Add("two", "", "placeholder")
		u.Env.Stack.Open(form)
		const text = "日本 and a few words"
		switch rapid.IntRange(0, 3).Draw(t, "dialog") {
		case 0:
			OpenPicker(u.Env, "title", "badge", []Item{{Label: "日本 word", Detail: "detail", Key: "k"}, {}})
		case 1:
			Ask(u.Env, Question{Text: text}, nil)
		case 2:
			OpenPager(u.Env, "title", text, vlist.Plain(u.Env, text, u.Env.Theme.Text))
		}
		v := u.Env.Stack.Top()
		raws := []string{"word ", "日", "❤️", "\n", paste("\t\x00"), up, down, left, "\x7f", "\x01", "\x17", "\x1a", "\x1b[6~", "\t"}
		for _, raw := range rapid.SliceOf(rapid.SampledFrom(raws)).Draw(t, "keys") {
			u.Press(raw)
			s := term.NewSim(26, 14)
			base.SetArea(v, area)
			v.Draw(s)
			if x, y, shown := s.Cursor(); shown && !area.Contains(x, y) {
				t.Fatalf("the cursor is at %d,%d", x, y)
			}
			cells.Fill(s, area)
			if strings.TrimSpace(s.Text()) != "" {
				t.Fatalf("drawn outside:\n%s", s.Text())
			}
		}
	})
}

func TestPicker(t *testing.T) {
	u, ran := uitest.New(t, 34, 7), ""
	open := func() {
		ran = ""
		OpenPicker(u.Env, "Commands", "palette", []Item{
			{Label: "cancel", Detail: "Stop the team", Key: "x", Run: func() { ran = "cancel" }},
			{Label: "steer", Detail: "Send [red]text", Run: func() { ran = "steer" }},
			{Label: "stop", Disabled: "no pane"},
		})
		u.Press("stop" + down)
	}
	open()
	want := `╭─ Commands ─────────────── 2/3 ─╮
│ › stop                         │
│────────────────────────────────│
│   stop    no pane              │
│ ▸ cancel  Stop the team      x │
│                                │
╰────────────────────────────────╯`
	if u.Screen() != want {
		t.Errorf("got\n%s", u.Screen())
	}
	for raw, want := range map[string]string{"\r": "cancel", "\x1b[<0;5;4M": "no pane", "\x15str\r": "steer", "zz\r": "", "\x1b": ""} {
		u.Env.Stack.CloseAll()
		u.Env.Notice = base.Notice{}
		open()
		u.Press(raw)
		if got := ran + u.Env.Notice.Text; got != want || u.Env.Stack.Top() != nil {
			t.Errorf("%q gives %q, want %q and no picker", raw, got, want)
		}
	}
}

func TestAClickOutsideThePickerClosesIt(t *testing.T) {
	u := uitest.New(t, 80, 24)
	OpenPicker(u.Env, "Commands", "palette", nil)
	u.Press("\x1b[<0;1;1M")
	u.Lacks("Commands")
}

func TestOnlyAFreshYesConfirms(t *testing.T) {
	for raw, want := range map[string]string{"y": "yes", "\r": "no", "\x1b": "no", "\x1b[121;1:2u": "open", paste("y"): "open"} {
		u, got := uitest.New(t, 40, 10), "no"
		Ask(u.Env, Question{}, func() { got = "yes" })
		u.Press(raw)
		if u.Env.Stack.Top() != nil {
			got = "open"
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", raw, got, want)
		}
	}
}

func TestAFormScrollsToItsFieldAndKeepsWhatIsRefused(t *testing.T) {
	u := uitest.New(t, 60, 14)
	f := NewForm(u.Env, "Split")
	f.Repeated = "part"
	f.Add("part 1", "", "")
	var answer func(error)
	f.Submit = func(done func(error)) { answer = done }
	u.Env.Stack.Open(f)
	for i := range 9 {
		u.Press(paste(fmt.Sprint("text ", i+1)) + "\t")
	}
	u.Shows("╭─ Split ─", "part 9   text 9", "part 10  optional")
	u.Lacks("text 1")
	u.Press("\rx" + paste("x"))
	answer(errors.New("too many"))
	u.Shows("too many", "text 9", "part 10  optional")
}
