package vt

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func TestClusters(t *testing.T) {
	var got []string
	for text, width := range Clusters("\u0301a\u0301\t日❤️🇯🇵🇩🇪\xff") {
		got = append(got, text, strings.Repeat("-", width))
	}
	want := []string{"\u0301", "", "a\u0301", "-", "\t", "", "日", "--", "❤️", "--", "🇯🇵", "--", "🇩🇪", "--", "\xff", "-"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// measure prints the widths that the Pi at argv[1] gives to the JSON array of strings on stdin.
const measure = `
const { visibleWidth } = await import(require("module").createRequire(process.argv[1]).resolve("@earendil-works/pi-tui"));
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(visibleWidth)));`

func TestWidthAgreesWithPi(t *testing.T) {
	texts := strings.Fields("❤️ ⚠️ ❤ ☰ 🫩 ©️ 1️⃣ #️⃣ 1\ufe0f a\ufe0f 👩‍💻 👨‍👩‍👧‍👦 🏳️‍🌈 ❤️‍🔥 👍🏽 ☝🏽 🧑🏿‍🤝‍🧑🏻 🇯🇵 🇯 🇯🇵🇩 ⌚\ufe0e " +
		"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f \u1112\u1161\u11ab ｶﾞ नमस्ते क्षि हिन्दी น้ำ မြန်မာ தமிழ் مَرْحَبًا a\u200db")
	for r := rune(' '); r <= unicode.MaxRune; r++ {
		// With no syllable to join, Pi gives a jamo a column, and terminals do not.
		if (unicode.IsGraphic(r) || unicode.Is(unicode.Cf, r)) && !isTrailingJamo(r) {
			texts = append(texts, string(r))
		}
	}
	pi, err := exec.LookPath("pi")
	if err == nil {
		pi, err = filepath.EvalSymlinks(pi)
	}
	if err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(texts)
	node := exec.Command("node", "-e", "(async () => {"+measure+"})()", pi)
	node.Stdin = strings.NewReader(string(input))
	out, err := node.CombinedOutput()
	var widths []int
	if err != nil || json.Unmarshal(out, &widths) != nil || len(widths) != len(texts) {
		t.Fatalf("node: %v: %.2000s", err, out)
	}
	for i, text := range texts {
		if got := Width(text); got != widths[i] {
			t.Errorf("%+q: %d, in Pi %d", text, got, widths[i])
		}
	}
}
