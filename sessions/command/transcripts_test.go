package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/sessions/api"
	"pimux/sessions/transcript"
)

func say(t *testing.T, path, text string, times int) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(strings.Repeat(`{"type":"message","message":{"role":"user","content":"`+text+`"}}`+"\n", times)); err != nil {
		t.Fatal(err)
	}
}

func TestAFollowerGetsTheEndThenAllThenWhatIsNew(t *testing.T) {
	var served transcripts
	args := api.FollowArgs{Follower: "a", Path: filepath.Join(t.TempDir(), "t.jsonl")}
	next := func() (api.Outline, []transcript.Item) {
		t.Helper()
		outline, err := served.Follow(t.Context(), args)
		if err != nil {
			t.Fatal(err)
		}
		items, err := transcript.Unpack(outline.Items)
		if err != nil {
			t.Fatal(err)
		}
		return outline, items
	}
	say(t, args.Path, "old", 20_000)
	if outline, items := next(); outline.Whole || !outline.Reopened || len(items) == 0 || len(items) == 20_000 {
		t.Errorf("the first outline has %d items, and is whole: %v", len(items), outline.Whole)
	}
	if outline, items := next(); !outline.Whole || outline.Reopened || len(items) != 20_000 {
		t.Errorf("the second outline has %d items, and is whole: %v", len(items), outline.Whole)
	}
	say(t, args.Path, "New words", 1)
	outline, items := next()
	if outline.Keep != 20_000 || len(items) != 1 {
		t.Fatalf("the third outline keeps %d items and adds %d", outline.Keep, len(items))
	}
	last := api.ItemsArgs{Path: args.Path, Items: outline.Items}
	if blocks, err := ReadTranscript(t.Context(), last); err != nil || blocks[0][0].Text != "New words" {
		t.Errorf("read %v, %v", blocks, err)
	}
	for text, want := range map[string]int{"new W": 0, "old": -1} {
		if got, err := FindInTranscript(t.Context(), api.FindArgs{ItemsArgs: last, Text: text}); got != want || err != nil {
			t.Errorf("%q is at %d, %v", text, got, err)
		}
	}

	ended := make(chan error)
	go func() {
		_, err := served.Follow(t.Context(), args)
		ended <- err
	}()
	if _, err := served.Unfollow(t.Context(), args); err != nil || <-ended == nil {
		t.Errorf("the open call did not end with an error; unfollow gave %v", err)
	}
}

func TestItemsThatNoOutlineGaveAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	say(t, path, "a", 1)
	for _, items := range []string{"\x00", "\x01\x00", "\xff\xff\xff\x7f", "\x01\x00\xff\xff\xff\xff\x7f\x00\x00\x00"} {
		if _, err := ReadTranscript(t.Context(), api.ItemsArgs{Path: path, Items: []byte(items)}); api.CodeOf(err) != api.CodeInput {
			t.Errorf("%q gives %v", items, err)
		}
	}
}
