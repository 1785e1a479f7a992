# Follows a one-shot's command under constrained language, and exits with its code.
# 5.1 turns a program's redirected stderr into errors, which clear $? even if the program succeeded.
if (-not $?) {
    if ($LASTEXITCODE) { exit $LASTEXITCODE }
    if (-not ($Error.Count -and $Error[0].FullyQualifiedErrorId -match '^NativeCommandError')) { exit 1 }
}
