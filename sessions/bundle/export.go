// Package bundle takes a session out of a project, as an archive or a report with its secrets masked,
// and brings an archive in to be read.
package bundle

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"pimux/sessions"
	"pimux/sessions/secret"
	"pimux/sessions/store"
	"pimux/sessions/transcript"
	"pimux/sessions/view"
)

// comment, in the zip file's own comment, names the format and its version.
const comment = "pimux session bundle 1"

// A Source is a session to export.
type Source struct {
	View   view.Session
	Events []sessions.Entry
	Mask   *secret.Masker
}

// Archive writes a zip file with the state, the events, the transcripts and the artifacts.
func (s Source) Archive(ctx context.Context, w io.Writer) error {
	files, err := store.Files(&s.View)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	var headers []*zip.FileHeader
	create := func(name string) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: s.View.Updated}
		headers = append(headers, header)
		return archive.CreateHeader(header)
	}
	v := s.View
	v.Dir, v.OwnerFile = "", ""
	writeJSON := func(name string, value any) error {
		data := encode(value)
		if err := checkLists(data); err != nil {
			return err
		}
		out, err := create(name)
		if err == nil {
			_, err = out.Write(s.Mask.JSON(data))
		}
		return err
	}
	if err := writeJSON(store.ImportedView, v); err != nil {
		return err
	}
	if err := writeJSON(store.ImportedFeed, append([]sessions.Entry{}, s.Events...)); err != nil {
		return err
	}
	for _, file := range files {
		out, err := create(file.Name)
		if err == nil {
			err = s.copy(ctx, out, file)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	if err := errors.Join(archive.SetComment(comment), archive.Close()); err != nil {
		return err
	}
	return checkHeaders(headers) // an archive that import would refuse is no backup
}

// copy masks a transcript an entry at a time, and an artifact as a whole: a key in it may span lines.
func (s Source) copy(ctx context.Context, out io.Writer, file view.File) error {
	if file.Size > MaxSize {
		return fmt.Errorf("it is larger than a bundle's limit of %d MiB", MaxSize>>20)
	}
	if strings.HasPrefix(file.Name, sessions.ArtifactsDir+"/") {
		data, err := os.ReadFile(file.Path)
		if err == nil {
			_, err = out.Write(s.Mask.JSON(data))
		}
		return err
	}
	in, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer in.Close()
	for reader := bufio.NewReaderSize(in, 64<<10); ; {
		line, readErr := reader.ReadBytes('\n')
		for piece := range transcript.Split(line) {
			if _, err := out.Write(s.Mask.JSON(piece)); err != nil {
				return err
			}
		}
		if err := cmp.Or(ctx.Err(), readErr); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
