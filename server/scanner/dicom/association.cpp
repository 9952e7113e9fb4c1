#include "scanner/dicom/association.hpp"

#include <array>
#include <mutex>
#include <utility>

#include <boost/endian/conversion.hpp>
#include <dcmtk/dcmnet/dimse.h>
#include <dcmtk/dcmnet/dul.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/files.hpp"
#include "scanner/dicom/reader.hpp"
#include "scanner/dicom/tags.hpp"

namespace boldloop::dicom {
namespace {

constexpr int kHandshakeTimeoutS = 5;
constexpr int kObjectTimeoutS = 60;

class Association {
 public:
  /// DCMTK would listen on every interface, so it gets a socket that we accepted. It takes that
  /// through a global variable, and closes it in the end.
  explicit Association(int socket) {
    static std::mutex handing_over;
    const std::lock_guard lock(handing_over);
    dcmDisableGethostbyaddr.set(OFTrue);
    dcmExternalSocketHandle.set(::fcntl(socket, F_DUPFD_CLOEXEC, 0));
    open_ = dcmExternalSocketHandle.get() >= 0 &&
            ASC_initializeNetwork(NET_ACCEPTOR, 0, kHandshakeTimeoutS, &network_).good() &&
            ASC_receiveAssociation(network_, &association_, ASC_MAXIMUMPDUSIZE).good();
    dcmExternalSocketHandle.set(DCMNET_INVALID_SOCKET);
  }

  ~Association() {
    if (association_ != nullptr) ASC_dropSCPAssociation(association_, 1);
    ASC_destroyAssociation(&association_);
    ASC_dropNetwork(&network_);
  }
  Association(const Association&) = delete;
  Association& operator=(const Association&) = delete;

  /// Null if the peer did not speak DICOM.
  [[nodiscard]] T_ASC_Association* get() const { return open_ ? association_ : nullptr; }

 private:
  T_ASC_Network* network_ = nullptr;
  T_ASC_Association* association_ = nullptr;
  bool open_ = false;
};

/// Offers only what we can read, so that a scanner falls back from JPEG 2000 on its own.
bool accept(T_ASC_Association* association) {
  std::array syntaxes{
      UID_LittleEndianExplicitTransferSyntax, UID_LittleEndianImplicitTransferSyntax,
      UID_BigEndianExplicitTransferSyntax,    UID_JPEGProcess14SV1TransferSyntax,
      UID_JPEGProcess14TransferSyntax,        UID_JPEGLSLosslessTransferSyntax,
      UID_RLELosslessTransferSyntax};
  std::vector<const char*> classes(dcmAllStorageSOPClassUIDs,
                                   dcmAllStorageSOPClassUIDs + numberOfDcmAllStorageSOPClassUIDs);
  classes.push_back(UID_VerificationSOPClass);
  return ASC_acceptContextsWithPreferredTransferSyntaxes(association->params, classes.data(),
                                                         static_cast<int>(classes.size()),
                                                         syntaxes.data(), syntaxes.size())
             .good() &&
         ASC_acknowledgeAssociation(association).good();
}

bool store(T_ASC_Association* association, T_ASC_PresentationContextID context,
           T_DIMSE_C_StoreRQ& request, int socket, Intake& intake) {
  const auto limit_size = [](void* descriptor, T_DIMSE_StoreProgress* progress, T_DIMSE_C_StoreRQ*,
                             char*, DcmDataset**, T_DIMSE_C_StoreRSP*, DcmDataset**) {
    if (std::cmp_greater(progress->progressBytes, kMaxScannerFileBytes))
      ::shutdown(*static_cast<int*>(descriptor), SHUT_RDWR);
  };
  // Into a file in memory, so that it is parsed as any other, and no patient's name meets the disk.
  const File object(::fdopen(::memfd_create("dicom", MFD_CLOEXEC), "r"));
  const std::string path = fmt::format("/proc/self/fd/{}", object ? fileno(object.get()) : -1);
  if (DIMSE_storeProvider(association, context, &request, path.c_str(), /*writeMetaheader=*/1,
                          nullptr, limit_size, &socket, DIMSE_NONBLOCKING, kObjectTimeoutS)
          .bad()) {
    intake.skip("a DICOM transfer that broke off, or passed the limit of 1 GB.");
    return false;
  }
  try {
    intake.add(read_file_bytes(read_file(path, kMaxScannerFileBytes)));
  } catch (const Error& reason) {
    intake.skip(reason.what());
  }
  return true;
}

/// Waits for the request that opens an association, so that a peer which stalls in it does so
/// before Association's lock.
bool has_request(int socket) {
  constexpr std::size_t kHeaderBytes = 6;
  constexpr std::size_t kMostBuffered = 60000;
  std::vector<unsigned char> bytes(kHeaderBytes);
  const auto arrives = [&] {
    return ::recv(socket, bytes.data(), bytes.size(), MSG_PEEK | MSG_WAITALL) == std::ssize(bytes);
  };
  if (!arrives()) return false;
  bytes.resize(std::min(kHeaderBytes + boost::endian::load_big_u32(&bytes[2]), kMostBuffered));
  return arrives();
}

}  // namespace

void serve_association(int socket, Intake& intake) {
  if (!has_request(socket)) return;
  prepare();
  const Association association(socket);
  T_ASC_Association* const peer = association.get();
  for (bool going = peer != nullptr && accept(peer); going;) {
    T_ASC_PresentationContextID context = 0;
    T_DIMSE_Message message{};
    const OFCondition status =
        DIMSE_receiveCommand(peer, DIMSE_NONBLOCKING, kObjectTimeoutS, &context, &message, nullptr);
    if (status == DIMSE_NODATAAVAILABLE) continue;  // Scanners keep an association between runs.
    if (status == DUL_PEERREQUESTEDRELEASE) ASC_acknowledgeRelease(peer);
    if (status.good() && message.CommandField == DIMSE_C_ECHO_RQ) {
      going = DIMSE_sendEchoResponse(peer, context, &message.msg.CEchoRQ, STATUS_Success, nullptr)
                  .good();
    } else {
      going = status.good() && message.CommandField == DIMSE_C_STORE_RQ &&
              store(peer, context, message.msg.CStoreRQ, socket, intake);
    }
  }
}

}  // namespace boldloop::dicom
