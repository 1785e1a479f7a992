# What only reads in PowerShell. Letter case does not matter. docs/approvals.md explains the keys.

cmdlets: [
  Convert-Path, ConvertFrom-Csv, ConvertFrom-Json, ConvertFrom-StringData, ConvertTo-Csv, ConvertTo-Json,
  ConvertTo-Xml, Format-Hex, Get-Acl, Get-Alias, Get-AppxPackage, Get-AuthenticodeSignature, Get-ChildItem,
  Get-CimAssociatedInstance, Get-CimClass, Get-CimInstance, Get-Command, Get-ComputerInfo, Get-Content, Get-Counter,
  Get-Culture, Get-Date, Get-Disk, Get-DnsClientServerAddress, Get-Error, Get-Event, Get-EventLog, Get-EventSubscriber,
  Get-ExecutionPolicy, Get-ExperimentalFeature, Get-FileHash, Get-FormatData, Get-Help, Get-History, Get-Host, Get-HotFix,
  Get-InstalledModule, Get-Item, Get-ItemProperty, Get-ItemPropertyValue, Get-Job, Get-LocalGroup, Get-LocalGroupMember,
  Get-LocalUser, Get-Location, Get-Member, Get-Module, Get-NetAdapter, Get-NetFirewallRule, Get-NetIPAddress,
  Get-NetIPConfiguration, Get-NetRoute, Get-NetTCPConnection, Get-NetUDPEndpoint, Get-Partition, Get-PhysicalDisk,
  Get-Process, Get-PSBreakpoint, Get-PSCallStack, Get-PSDrive, Get-PSProvider, Get-PSReadLineKeyHandler,
  Get-PSReadLineOption, Get-PSSession, Get-Random, Get-Runspace, Get-ScheduledTask, Get-ScheduledTaskInfo, Get-SecureRandom,
  Get-Service, Get-TimeZone, Get-TypeData, Get-UICulture, Get-Unique, Get-Uptime, Get-Variable, Get-Verb, Get-Volume,
  Get-WinEvent, Get-WmiObject, Import-Csv, Join-Path, New-Guid, New-TimeSpan, Out-Default, Out-Host, Out-Null, Out-String,
  Pop-Location, Push-Location, Resolve-Path, Select-String, Select-Xml, Set-Location, Split-Path, Start-Sleep, Test-Json,
  Test-Path, Write-Debug, Write-Error, Write-Host, Write-Information, Write-Output, Write-Progress, Write-Verbose,
  Write-Warning, ConvertFrom-Markdown, ConvertFrom-SddlString, Get-CimSession, Get-CmsMessage, Get-LogProperties,
  Get-MarkdownOption, Get-PfxCertificate, Get-PSHostProcessInfo, Get-PSSessionConfiguration, Get-PSSubsystem,
  Get-RunspaceDebug, Get-TraceSource, Get-WSManCredSSP, Get-InstalledPSResource,
]

# These also run a script block that they are given, so it must be written out.
cmdlets_that_take_code: [
  Compare-Object, ConvertTo-Html, ForEach-Object, Format-Custom, Format-List, Format-Table, Format-Wide, Group-Object,
  Join-String, Measure-Command, Measure-Object, Select-Object, Sort-Object, Where-Object,
]

# Parameters, by cmdlet or for all, that make a reader do more. An abbreviation counts.
except:
  "*": [OutVariable, ov, ErrorVariable, ev, WarningVariable, wv, InformationVariable, iv, PipelineVariable, pv]
  Get-Help: [Online, ShowWindow]
  Get-Module: [PSSession, CimSession]

# Listing this class makes Windows Installer check and repair every product.
except_text: [Win32_Product]

# Their values are never run, so a variable may stand there.
data_parameters: [
  First, Last, Skip, Top, Index, Pattern, Context, Depth, Width, Separator, Delimiter, Maximum, ReferenceObject,
  DifferenceObject, InputObject, Value, eq, ne, gt, ge, lt, le, like, notlike, match, notmatch, contains, notcontains, in,
  notin, ceq, cne, clike, cmatch, is,
]

# Properties that `ForEach-Object NAME` may name. With any other name it could call a method.
properties: [
  BaseName, Count, CreationTime, DirectoryName, DisplayName, Extension, FileName, FullName, Groups, Id, Key, Keys, LastWriteTime, Length,
  Line, LineNumber, Matches, Name, Path, ProcessName, Source, Sum, Value, Values, Version,
]

# These only read, on whatever object they are called.
methods: [
  AddDays, AddHours, AddMilliseconds, AddMinutes, AddMonths, AddSeconds, AddYears, CompareTo, Contains, ContainsKey,
  ContainsValue, EndsWith, Equals, GetBytes, GetDirectories, GetEnumerator, GetFiles, GetHashCode, GetString, GetType,
  GetValueNames, IndexOf, IsDaylightSavingTime, IsInRole, IsMatch, LastIndexOf, Match, Matches, Normalize, PadLeft, PadRight, SelectNodes,
  SelectSingleNode, Split, StartsWith, Substring, Subtract, ToCharArray, ToLocalTime, ToLongDateString, ToLower,
  ToLowerInvariant, ToShortDateString, ToShortTimeString, ToString, ToUniversalTime, ToUpper, ToUpperInvariant, Trim,
  TrimEnd, TrimStart,
]

# These run text or a script block.
evaluating_methods: [Invoke, InvokeReturnAsIs, InvokeScript, InvokeWithContext, ExpandString, AddScript, AddCommand, Start]

static_methods:
  BitConverter: [ToString, GetBytes]
  Console: []
  Convert: [FromBase64String, ToBase64String, ToInt32, ToInt64, ToString]
  DateTime: [DaysInMonth, FromFileTime, IsLeapYear, Parse, ParseExact]
  DateTimeOffset: [FromUnixTimeSeconds, FromUnixTimeMilliseconds, Parse]
  Enum: [GetNames, GetValues]
  Environment: [ExpandEnvironmentVariables, GetEnvironmentVariable, GetEnvironmentVariables, GetLogicalDrives]
  Guid: [NewGuid, Parse]
  Int: [Parse]
  IO.Directory: [Exists, GetCurrentDirectory, GetDirectories, GetFiles]
  IO.File: [Exists, ReadAllBytes, ReadAllLines, ReadAllText, ReadLines]
  IO.Path: [
    Combine, GetDirectoryName, GetExtension, GetFileName, GetFileNameWithoutExtension, GetFullPath, GetRelativePath,
    GetTempPath,
  ]
  Math: ["*"]
  Net.Dns: [GetHostName]
  Regex: [Escape, IsMatch, Match, Matches, Replace, Split, Unescape]
  Runtime.InteropServices.RuntimeInformation: []
  Security.Principal.WindowsIdentity: [GetCurrent]
  String: [Concat, Format, IsNullOrEmpty, IsNullOrWhiteSpace, Join]
  Text.Encoding: [GetEncoding]
  TimeSpan: [FromDays, FromHours, FromMinutes, FromSeconds, Parse]
  TimeZoneInfo: [ConvertTime, FindSystemTimeZoneById, GetSystemTimeZones]

# Converting to these does nothing else. `[IO.StreamWriter] 'a'` makes a file.
types: [
  array, bool, boolean, byte, char, datetime, decimal, double, float, guid, hashtable, int, int32, int64, long, object, ordered,
  pscustomobject, psobject, regex, single, string, switch, timespan, uint32, uint64, uri, version, void, xml,
]

# Besides names that start with `PS` or end in `Preference`, PowerShell acts on these variables.
special_variables: [ErrorView, FormatEnumerationLimit, LastExitCode, MaximumHistoryCount, OFS, OutputEncoding, Profile, PWD, Transcript]
