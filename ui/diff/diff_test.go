package diff

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/sessions/command"
	"pimux/sessions/view"
	"pimux/ui/fleet"
	"pimux/ui/uitest"
	"pimux/ui/vlist"
)

const patch = `diff --git a/src/my cart.sql b/src/my cart.sql
index 1111111..2222222 100644
--- a/src/my cart.sql	
+++ b/src/my cart.sql	
@@ -40,3 +40,3 @@ create table cart
 keep
--- an old comment
+++ ` + "\x1b[2J" + `
 diff --git a/not b/a file
\ No newline at end of file
diff --git a/old.txt b/a longer name.txt
similarity index 100%
rename from old.txt
rename to a longer name.txt
diff --git "a/tab\there.png" "b/tab\there.png"
new file mode 100644
Binary files /dev/null and "b/tab\there.png" differ
`

type desk struct {
	*uitest.Terminal
	View *View
}

func newDesk(t *testing.T, w, h int, patches map[string]string) desk {
	server := command.NewLocal(t.TempDir(), api.Person, command.Sessions{})
	server.Plain(api.Diff, func(_ context.Context, args api.DiffArgs) (api.Changes, error) {
		if text, ok := patches[args.Member]; ok {
			return api.Changes{Member: args.Member, Patch: text, Preview: args.Member != ""}, nil
		}
		return api.Changes{}, errors.New("git is missing")
	})
	u := uitest.New(t, w, h)
	session := &view.Session{Team: "shop", Members: []view.Member{{Name: "a"}, {Name: "b"}}}
	return desk{u, Open(u.Env, fleet.NewSource(t.Context(), u.Env, server), session, "", false)}
}

// shows presses each key once the diff has loaded, and then waits for the texts.
func (d desk) shows(keys string, texts ...string) {
	for _, ev := range input.Decode(keys) {
		d.Await("the diff", func() bool { return !d.View.loading })
		d.Env.Send(ev)
	}
	d.Shows(texts...)
}

func TestNothingInAChangeIsHidden(t *testing.T) {
	const change = "diff --git a/a b/a\n@@ -1,4 +1,4 @@\n-one\n+one\r\n\n same\r\n+if admin\u202e\u200b\x7f {\n+"
	d := newDesk(t, 100, 40, map[string]string{"": change + strings.Repeat("x", 10<<20) + "\n"})
	d.shows("", "1 +one␍", "3  same ", "4 +if admin<U+202E><U+200B><U+007F> {", "x… (10483760", "more bytes)")
}

func TestShowsEveryKindOfChange(t *testing.T) {
	d := newDesk(t, 80, 20, map[string]string{"": patch, "a": ""})
	d.shows("", "all of shop", "+1 -1", "src/my cart.sql", "create table cart", "41 --- an old comment", "41 +++ ␛[2J",
		"42  diff --git a/not", "no newline", "a longer name.txt  renamed from old.txt", "here.png  new, binary", "1 of 3")
	d.shows("nn", "3 of 3")
	d.shows("p", "2 of 3")
	d.shows("\t", "a has changed nothing")
	d.shows("\tjGnp", "git is missing")
	d.shows("\t", "1 of 3")
}

func TestAHeadingHidesNothing(t *testing.T) {
	long := strings.Repeat("deep/", 20) + "run.sh"
	d := newDesk(t, 80, 20, map[string]string{"": "diff --git a/" + long + " b/" + long + "\nnew file mode 100755\n" +
		"diff --git a/link b/link\nnew file mode 120000\n" +
		"diff --git a/x b/y\nold mode 100644\nnew mode 100755\nrename from x\nrename to y\n"})
	d.shows("", "run.sh  new, executable", " run.sh · 1 of 3", "link  new, symbolic link", "y  now executable, renamed from x")
}

func TestScrollsThroughWrappedLines(t *testing.T) {
	var b strings.Builder
	b.WriteString("diff --git a/big b/big\n@@ -0,0 +1,50000 @@\n+" + strings.Repeat("word ", 200) + "tail\n")
	for i := 2; i <= 50000; i++ {
		fmt.Fprintf(&b, "+line %d\n", i)
	}
	patches := map[string]string{"": b.String()}
	d := newDesk(t, 40, 10, patches)
	d.shows("    ", "tail")
	d.shows("Gjj", "line 49993", "line 50000")
	patches[""] = patch
	d.shows("rg", "my cart.sql")
}

func TestAnySizeDraws(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {5, 3}, {20, 5}, {100, 3}, {200, 60}} {
		d := newDesk(t, size[0], size[1], map[string]string{"": patch})
		d.shows("Gk nnnpjg")
		if d.View.top != (vlist.Place{}) {
			t.Errorf("at %v the top is %v", size, d.View.top)
		}
	}
}

func TestClickOnAFile(t *testing.T) {
	d := newDesk(t, 120, 20, map[string]string{"": patch})
	d.shows("\x1b[<0;5;3M", "2 of 3")
}
