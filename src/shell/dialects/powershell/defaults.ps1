# Stands first in the private module, which would otherwise take these from the session.
Set-StrictMode -Off
$OFS = ' '
$ErrorActionPreference = 'Continue'
