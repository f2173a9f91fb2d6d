package api

import (
	"errors"
	"fmt"

	"github.com/creachadair/jrpc2"

	"pimux/sessions"
)

// Code classifies an error.
type Code = jrpc2.Code

// The codes of errors. The first two are also the CLI's exit statuses.
const (
	CodeRefused Code = 1 // the work did not succeed, or was refused
	CodeInput   Code = 2 // bad usage or input
	CodeConfirm Code = 3 // the message is a question; repeat the call with Yes if a person agrees
)

// An Error is a command's failure, in words for the user.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// ErrCode gives jrpc2 the code to send.
func (e *Error) ErrCode() Code { return e.Code }

// maxComplaint bounds an error about input, which may quote all of it.
const maxComplaint = 8 << 10

// Errorf returns an Error.
func Errorf(code Code, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if code == CodeInput {
		message = sessions.CutMiddle(message, maxComplaint, "")
	}
	return &Error{code, message}
}

// BadInput marks err as the caller's mistake. It passes nil on.
func BadInput(err error) error {
	if err == nil {
		return nil
	}
	return Errorf(CodeInput, "%v", err)
}

// CodeOf classifies any error.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok && (e.Code == CodeInput || e.Code == CodeConfirm) {
		return e.Code
	}
	return CodeRefused
}
