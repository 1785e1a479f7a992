/* Stands in for Microsoft's conpty.dll, which Wine cannot run, by way of Wine's own pseudoconsole. For tests only. */
#define _WIN32_WINNT 0x0A00
#define NTDDI_VERSION 0x0A000006
#include <windows.h>

/* winpty-rs links to the names with a prefix, and portable-pty looks for those without. */
__asm__(".section .drectve\n"
        ".ascii \" -export:CreatePseudoConsole=ConptyCreatePseudoConsole\"\n"
        ".ascii \" -export:ResizePseudoConsole=ConptyResizePseudoConsole\"\n"
        ".ascii \" -export:ClosePseudoConsole=ConptyClosePseudoConsole\"\n"
        ".text");

static HANDLE open_console_device(const WCHAR *path)
{
    SECURITY_ATTRIBUTES inheritable = {.nLength = sizeof inheritable, .bInheritHandle = TRUE};
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return CreateFileW(path, GENERIC_READ | GENERIC_WRITE, sharing, &inheritable, OPEN_EXISTING, 0, NULL);
}

/* Windows replaces a child's invalid standard handles with its console's, and Wine does not.
   These two devices lead to the console of whichever process uses them. */
static BOOL WINAPI create_process(const WCHAR *program, WCHAR *line, SECURITY_ATTRIBUTES *process_security,
                                  SECURITY_ATTRIBUTES *thread_security, BOOL inherit, DWORD flags, void *environment,
                                  const WCHAR *directory, STARTUPINFOW *startup, PROCESS_INFORMATION *started)
{
    BOOL lacks_input = startup->hStdInput == NULL || startup->hStdInput == INVALID_HANDLE_VALUE;
    BOOL lend = lacks_input && (flags & EXTENDED_STARTUPINFO_PRESENT);
    if (lend) {
        startup->hStdInput = open_console_device(L"\\\\?\\GLOBALROOT\\Device\\ConDrv\\Input");
        startup->hStdOutput = open_console_device(L"\\\\?\\GLOBALROOT\\Device\\ConDrv\\Output");
        startup->hStdError = startup->hStdOutput;
    }
    return CreateProcessW(program, line, process_security, thread_security, inherit, flags, environment, directory,
                          startup, started);
}

/* Points the exe's imports of CreateProcessW at create_process. */
static void redirect_create_process(void)
{
    BYTE *exe = (BYTE *)GetModuleHandleW(NULL);
    IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(exe + ((IMAGE_DOS_HEADER *)exe)->e_lfanew);
    IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    void **imports = (void **)(exe + table.VirtualAddress);
    void *original = GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "CreateProcessW");
    DWORD protection;

    VirtualProtect(imports, table.Size, PAGE_EXECUTE_READWRITE, &protection);
    for (size_t index = 0; index < table.Size / sizeof *imports; index++) {
        if (imports[index] == original)
            imports[index] = create_process;
    }
}

/* The flags are left out: Wine's console host quits when it is asked to inherit the cursor. */
__declspec(dllexport) HRESULT ConptyCreatePseudoConsole(COORD size, HANDLE input, HANDLE output, DWORD flags,
                                                        HPCON *console)
{
    redirect_create_process();
    return CreatePseudoConsole(size, input, output, 0, console);
}

__declspec(dllexport) HRESULT ConptyResizePseudoConsole(HPCON console, COORD size)
{
    return ResizePseudoConsole(console, size);
}

__declspec(dllexport) HRESULT ConptyClosePseudoConsole(HPCON console)
{
    ClosePseudoConsole(console);
    return S_OK;
}

/* winpty-rs links to these two as well. Wine has nothing like them, and no test depends on them. */
__declspec(dllexport) HRESULT ConptyShowHidePseudoConsole(HPCON console, BOOL show)
{
    return E_NOTIMPL;
}

__declspec(dllexport) HRESULT ConptyClearPseudoConsole(HPCON console)
{
    return E_NOTIMPL;
}
