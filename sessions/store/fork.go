package store

import (
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"

	"pimux/sessions"
	"pimux/sessions/transcript"
)

const forkNote = "The conversation up to here is a copy of the lead's, for your background. You are not the lead: " +
	"you are a member of its team, with other tools. Do not go on with the lead's work. Your own task follows."

// Fork replaces an empty transcript by a copy of another conversation, which then belongs to the folder dir.
func Fork(path, dir string, from sessions.Fork) error {
	in, err := openPlain(Conversation(from.File))
	if err != nil {
		return fmt.Errorf("the lead's conversation cannot be copied: %w", err)
	}
	defer in.Close()
	out, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = out.Cleanup() }() // it only removes a file that was not finished
	if err := (transcript.Fork{Until: from.Until, Dir: dir, Note: forkNote}).Write(out, in); err != nil {
		return fmt.Errorf("the lead's conversation cannot be copied: %w", err)
	}
	return out.CloseAtomicallyReplace()
}
