package input

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pimux/panes/vt"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func bytewise(raw string) (events []Event) {
	var d Decoder
	for i := range len(raw) {
		events = append(events, d.Feed([]byte{raw[i]})...)
	}
	return append(events, d.Flush()...)
}

func TestKeyNames(t *testing.T) {
	for want, spellings := range map[string][]string{
		"a":            {"a", "\x1b[97u", "\x1b[97;129u", "\x1b[97;1:2u"},
		"G":            {"G", "\x1b[103:71;2u", "\x1b[27;2;71~", "\x1b[103;65u"},
		"?":            {"?", "\x1b[47:63;2u", "\x1b[27;2;63~"},
		"@":            {"\x1b[113;;64u", "\x1b[113;7;64u"},
		"è":            {"\x1b[27;2;232~"},
		"İ":            {"İ", "\x1b[27;2;304~"},
		"f13":          {"\x1b[25~", "\x1b[57376u"},
		"tab":          {"\t", "\x1bOI"},
		"é":            {"é"},
		"5":            {"\x1b[57404;129u", "\x1bOu"},
		"space":        {" "},
		"ctrl+space":   {"\x00", "\x1b[32;5u"},
		"ctrl+b":       {"\x02", "\x1b[98;5u", "\x1b[27;5;98~", "\x1b[98;69u", "\x1b[1080::98;5u"},
		"ctrl+j":       {"\n", "\x1b[106;5u"},
		"ctrl+shift+p": {"\x1b[112:80;6u", "\x1b[27;6;80~"},
		"alt+X":        {"\x1bX", "\x1b[120:88;4u", "\x1b[27;4;88~"},
		"alt+[":        {"\x1b["},
		"ctrl+alt+]":   {"\x1b\x1d"},
		"enter":        {"\r", "\x1bOM", "\x1b[57414u"},
		"shift+enter":  {"\x1b[13;2u", "\x1b[27;2;13~", "\x1bO2M", "\x1b[?7u\x1b\r"},
		"alt+enter":    {"\x1b\r", "\x1b[13;3u", "\x1b[27;3;13~"},
		"esc":          {"\x1b", "\x1b[27u"},
		"esc esc":      {"\x1b\x1b", "\x1b\x1b[27u"},
		"shift+tab":    {"\x1b[Z", "\x1b[9;2u"},
		"up":           {"\x1b[A", "\x1bOA", "\x1b[1;1:1A", "\x1b[57419u"},
		"alt+up":       {"\x1b[1;3A", "\x1b\x1b[A"},
		"home":         {"\x1b[H", "\x1b[1~", "\x1b[7~"},
		"shift+pgup":   {"\x1b[5;2~", "\x1b[5$"},
		"f3":           {"\x1bOR", "\x1b[13~", "\x1b[[C"},
		"ctrl+c":       {"\x1b[12\x03", "\x1b]11;rgb:00\x03"},
	} {
		for _, raw := range spellings {
			var names []string
			for _, ev := range bytewise(raw) {
				k, _ := ev.(Key)
				names = append(names, k.Name())
			}
			if got := strings.Join(names, " "); got != want {
				t.Errorf("%q is %q, want %q", raw, got, want)
			}
		}
	}
}

func TestOtherEvents(t *testing.T) {
	paste := "a\tb\n\x02\r\n\x1b[A\xff\x1b[201"
	for raw, want := range map[string][]Event{
		"\r\x1b[13;1:3u":                   {Key{Code: '\r'}, KeyRelease{Code: '\r'}},
		"\x1b[<0;3;4M\x1b[<16;3;4m":        {Mouse{X: 2, Y: 3}, Mouse{X: 2, Y: 3, Action: MouseRelease, Mods: Ctrl}},
		"\x1b[<35;1;1M\x1b[<65;1;1M":       {Mouse{Button: ButtonNone, Action: MouseMove}, Mouse{Button: WheelDown}},
		"\x1b[M#\"\"":                      {Mouse{X: 1, Y: 1, Action: MouseRelease}},
		"\x1b[I\x1b[O":                     {Focus(true), Focus(false)},
		pasteStart + paste + pasteEnd:      {Paste(paste)},
		"\x1b]11;rgb:ffff/8080/0000\a":     {Color{Background, 255, 128, 0}},
		"\x1b\x1b]4;12;rgb:f/00/fff\x1b\\": {Key{Code: keyEsc}, Color{12, 255, 0, 255}},
		"\x1bP>|foot(1.2.3)\x1b\\":         {Version("foot(1.2.3)")},
		"\x1b[?997;1n":                     {Scheme{Dark: true}},
		"\x1b[?62;4c\x1b[>1;2c\x1b[?2026;2$y\x1b[12;40R\x1b[6;9;9t\x1bP1$r0m\x1b\\\x1b_Gi=1;OK\x1b\\": nil,
		"\x1b]52;c;" + strings.Repeat("A", 3*maxSequence) + "\x1b\\":                                  nil,
	} {
		if got := bytewise(raw); !slices.Equal(got, want) {
			t.Errorf("%.80q is %+v, want %+v", raw, got, want)
		}
	}
}

func TestEscWaitsLongerWhileItMayStartAReply(t *testing.T) {
	var d Decoder
	d.Expect()
	for _, step := range []struct {
		raw  string
		want any
	}{{"\x1b", prefixWait}, {"[?6", sequenceWait}, {"2c\x1b", escWait}} {
		if events := d.Feed([]byte(step.raw)); events != nil || d.Wait() != step.want {
			t.Errorf("after %q: events %v and a wait of %v", step.raw, events, d.Wait())
		}
	}
	d.Flush()
	if d.Wait() != 0 {
		t.Error("the decoder waits with nothing held")
	}
}

func TestAPasteThatStalls(t *testing.T) {
	bulk := strings.Repeat("\r", maxTyped+1)
	for next, want := range map[[2]string]Event{
		{"b\r" + pasteEnd}:            Paste("b\r"),
		{bulk, pasteEnd}:              Paste(bulk),
		{pasteStart + "b" + pasteEnd}: Paste("b"),
		{"\r"}:                        Key{Code: keyEnter},
	} {
		var d Decoder
		got := slices.Concat(d.Feed([]byte(pasteStart+"a")), d.Flush(), d.Feed([]byte(next[0])), d.Feed([]byte(next[1])))
		if !slices.Equal(got, []Event{Paste("a"), want}) {
			t.Errorf("%.20q gave %.80v", next, got)
		}
	}
}

func TestAPastePastTheLimitArrivesInParts(t *testing.T) {
	var d Decoder
	got := slices.Concat(d.Feed([]byte(pasteStart+strings.Repeat("\r", maxPaste+len(pasteEnd)))), d.Feed([]byte(pasteEnd)))
	if !slices.Equal(got, []Event{Paste(strings.Repeat("\r", maxPaste)), Paste(strings.Repeat("\r", len(pasteEnd)))}) {
		t.Errorf("got %d events", len(got))
	}
}

func checkAnyInput(t interface{ Fatalf(string, ...any) }, raw string) {
	whole := Decode(raw)
	if split := bytewise(raw); !slices.Equal(whole, split) {
		t.Fatalf("%q is %+v whole and %+v in bytes", raw, whole, split)
	}
	for _, ev := range whole {
		if k, ok := ev.(Key); ok {
			_ = k.Name()
		}
		for _, m := range []vt.Modes{{}, {KittyFlags: 31, Mouse: vt.MouseMotion}, {ModifyOtherKeys: 2}} {
			Encode(ev, m)
		}
	}
}

func TestSplittingChangesNothing(t *testing.T) {
	pieces := []string{"\x1b", "\x1b[", "\x1b]", "O", "M", "<", "?", "1", "27", ";", ":", "u", "~", "A", "\\", "\a", "\r", "é", "\xe6", pasteStart, pasteEnd}
	rapid.Check(t, func(t *rapid.T) {
		checkAnyInput(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 10, 60).Draw(t, "pieces"), ""))
	})
}

func FuzzDecoder(f *testing.F) {
	f.Add("a\x1b[97:65:1;2:3;65u\x1b[27;5;98~\x1b\x1bOA\x1b[<0;1;1M\x1b[M   \x1b]4;1;rgb:0/0/0\a" + pasteStart + "x" + pasteEnd)
	f.Fuzz(func(t *testing.T, raw string) { checkAnyInput(t, raw) })
}
