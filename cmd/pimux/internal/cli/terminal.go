package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
)

// print writes a result to standard output: as JSON, or as api.Describe words it.
func (c *cli) print(result any) error {
	if c.json {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		if isTerminal(os.Stdout) {
			encoder.SetIndent("", "  ")
		}
		return encoder.Encode(result)
	}
	text := api.Describe(result)
	if text == "" {
		return nil
	}
	_, err := fmt.Println(printable(text))
	return err
}

// printLines writes values as JSON, one a line.
func printLines[T any](values []T) error {
	encoder := json.NewEncoder(os.Stdout)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// printable keeps text from users and agents from acting on the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// oneLine fits text into a line of at most width cells.
func oneLine(text string, width int) string {
	return cells.Truncate(sessions.OneLine(sessions.Clip(text, 8*width)), width)
}

func hasTerminal() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) }

// confirm returns nil if the person at the terminal agrees.
func confirm(ctx context.Context, question string) error {
	if !isTerminal(os.Stdin) {
		return fmt.Errorf("%s There is no terminal to ask, so pass --yes", question)
	}
	fmt.Fprintf(os.Stderr, "%s [y/N] ", printable(question))
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return api.Errorf(api.CodeRefused, "nothing was changed")
}

func (c *cli) steer(ctx context.Context, args api.SteerArgs) error {
	receipt, err := call(ctx, c, api.Steer, args)
	if err == nil {
		err = c.print(receipt)
	}
	if err != nil || !args.Wait || strings.EqualFold(strings.TrimPrefix(args.Member, "@"), sessions.All) {
		return err
	}
	if m := receipt.Messages[0]; m.State != sessions.Delivered {
		return fmt.Errorf("the task of %s ended before the message arrived; it is %s", m.To, m.State)
	}
	return nil
}
