package input

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"pimux/panes/vt"
)

// askPi prints the pairs of bytes and key name on its standard input that Pi's own key matcher does not accept.
const askPi = `
import { findPackageJSON } from "node:module";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
const manifest = findPackageJSON("@earendil-works/pi-tui", pathToFileURL(process.argv[1]));
const keys = await import(new URL("dist/keys.js", pathToFileURL(manifest)));
keys.setKittyProtocolActive(true);
for (const [data, name] of await json(process.stdin)) {
  if (!keys.matchesKey(data, name)) console.log(JSON.stringify(data), "is not", name);
}`

func TestPiRecognisesKeysFromEveryKindOfTerminal(t *testing.T) {
	pi, err := exec.LookPath("pi")
	if err == nil {
		pi, err = filepath.EvalSymlinks(pi)
	}
	if err != nil {
		t.Fatal(err)
	}
	var pairs [][2]string
	for name, spellings := range map[string][]string{
		"enter":         {"\r", "\x1b[57414u"},
		"shift+enter":   {"\n", "\x1b[13;2u", "\x1b[27;2;13~"},
		"alt+enter":     {"\x1b\r", "\x1b[13;3u", "\x1b[27;3;13~"},
		"escape":        {"\x1b", "\x1b[27u"},
		"backspace":     {"\x7f", "\b"},
		"alt+backspace": {"\x1b\x7f", "\x1b\b", "\x1b[127;3u"},
		"shift+tab":     {"\x1b[Z", "\x1b[27;2;9~"},
		"ctrl+c":        {"\x03", "\x1b[27;5;99~", "\x1b[1089::99;5u", "\x1b[99;133u"},
		"shift+ctrl+p":  {"\x1b[27;6;80~", "\x1b[112:80;6u"},
		"ctrl+-":        {"\x1f", "\x1b[27;5;45~"},
		"ctrl+]":        {"\x1d"},
		"ctrl+alt+]":    {"\x1b\x1d"},
		"alt+d":         {"\x1bd"},
		"alt+up":        {"\x1b[1;3A", "\x1b\x1b[A"},
		"down":          {"\x1bOB", "\x1b[1;1:2B"},
		"home":          {"\x1b[1~"},
		"pageUp":        {"\x1b[5~"},
		"f1":            {"\x1bOP"},
		"f3":            {"\x1bOR"},
	} {
		for _, raw := range spellings {
			pairs = append(pairs, [2]string{string(Encode(Decode(raw)[0], vt.Modes{KittyFlags: 7})), name})
		}
	}
	text, err := json.Marshal(pairs)
	if err != nil {
		t.Fatal(err)
	}
	node := exec.Command("node", "--no-warnings", "--input-type=module", "--eval", askPi, pi)
	node.Stdin = bytes.NewReader(text)
	if out, err := node.CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v\n%s", err, out)
	}
}
