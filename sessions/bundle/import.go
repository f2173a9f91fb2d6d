package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"pimux/sessions"
)

// Import unpacks an archive, or pi-crew's run-export.json, into the store. The id follows from the
// file's content, so a second import of it changes nothing.
func Import(ctx context.Context, store sessions.Store, name string) (id string, err error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a file")
	case info.Size() > MaxSize:
		return "", fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	fill, err := open(ctx, file, info.Size())
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, info.Size())); err != nil {
		return "", err
	}
	id = fmt.Sprintf("%.4x", sum.Sum(nil))
	if store.Read(id, sessions.Brief).Imported != "" {
		return id, nil
	}
	return id, store.Import(id, fill)
}

// open checks a file, and returns the function that writes its session into a folder.
func open(ctx context.Context, file *os.File, size int64) (func(dir string) error, error) {
	start := make([]byte, 256)
	n, _ := file.ReadAt(start, 0) // a short file has a short start
	if bytes.HasPrefix(bytes.TrimLeft(start[:n], "\ufeff \t\r\n"), []byte("{")) {
		return openCrew(file, size)
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("it is neither a whole bundle of `pimux export` nor a run-export.json (%w)", err)
	}
	headers := make([]*zip.FileHeader, len(archive.File))
	for i, f := range archive.File {
		headers[i] = &f.FileHeader
	}
	if err := checkHeaders(headers); err != nil {
		return nil, err
	}
	// An archive that was unpacked and packed again has lost its comment.
	if archive.Comment != comment && strings.HasPrefix(archive.Comment, "pimux ") {
		return nil, fmt.Errorf("it is a %.40q, and this pimux reads a %q: upgrade pimux", archive.Comment, comment)
	}
	if _, err := fs.Stat(archive, sessions.ImportedView); err != nil {
		return nil, fmt.Errorf("it has no %s, so it is not a bundle of `pimux export`", sessions.ImportedView)
	}
	return func(dir string) error {
		for _, f := range archive.File {
			if err := cmp.Or(ctx.Err(), unpack(f, dir)); err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
		}
		return nil
	}, nil
}

// checkHeaders allows only the files of a bundle. Their sizes can be believed, since package zip
// fails a file that is longer than its header says.
func checkHeaders(headers []*zip.FileHeader) error {
	if len(headers) > MaxFiles {
		return fmt.Errorf("it has %d files; the limit is %d", len(headers), MaxFiles)
	}
	var total uint64
	for _, h := range headers {
		state := h.Name == sessions.ImportedView || h.Name == sessions.ImportedFeed
		transcript := path.Dir(h.Name) == "." && path.Ext(h.Name) == ".jsonl"
		total += min(h.UncompressedSize64, MaxSize+1)
		switch {
		case !fs.ValidPath(strings.TrimSuffix(h.Name, "/")) || strings.ContainsFunc(h.Name, unicode.IsControl):
			return fmt.Errorf("the path %.200q is not one inside the bundle", h.Name)
		case !h.Mode().IsRegular() && !h.Mode().IsDir():
			return fmt.Errorf("%.200q is a link or a device, and a bundle holds only files", h.Name)
		case !state && !transcript && !strings.HasPrefix(h.Name, sessions.ArtifactsDir+"/"):
			return fmt.Errorf("%.200q does not belong in a bundle", h.Name)
		case state && h.UncompressedSize64 > maxState:
			return fmt.Errorf("%s is larger than the limit of %d MiB", h.Name, maxState>>20)
		case total > MaxSize:
			return fmt.Errorf("it unpacks to more than the limit of %d MiB", MaxSize>>20)
		}
	}
	return nil
}

func unpack(f *zip.File, dir string) error {
	if f.Mode().IsDir() {
		return nil
	}
	name := filepath.Join(dir, f.Name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
