# A spare shell has spare.ps1 among its side files, and waits in it until it is wanted.
if ([IO.File]::Exists("$($settings['Folder'])/spare")) { . ([scriptblock]::Create([IO.File]::ReadAllText("$($settings['Folder'])/spare"))) }
