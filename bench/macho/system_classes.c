#include "macho/system_classes.h"

#include <glib.h>
#include <stdbool.h>

// A class, and its direct subclasses as Apple documents them. Those directly under NSObject need no entry.
static const char *const families[][2] = {
    // Foundation and Core Data
    {"NSArray", "NSMutableArray"},
    {"NSAttributedString", "NSMutableAttributedString"},
    {"NSCharacterSet", "NSMutableCharacterSet"},
    {"NSCoder", "NSArchiver NSKeyedArchiver NSKeyedUnarchiver NSUnarchiver"},
    {"NSData", "NSMutableData"},
    {"NSDictionary", "NSMutableDictionary"},
    {"NSEnumerator", "NSDirectoryEnumerator"},
    {"NSFormatter", "NSByteCountFormatter NSDateComponentsFormatter NSDateFormatter NSDateIntervalFormatter "
                    "NSISO8601DateFormatter NSMeasurementFormatter NSNumberFormatter"},
    {"NSIndexSet", "NSMutableIndexSet"},
    {"NSMutableAttributedString", "NSTextStorage"},
    {"NSMutableData", "NSPurgeableData"},
    {"NSMutableSet", "NSCountedSet"},
    {"NSNumber", "NSDecimalNumber"},
    {"NSOperation", "NSBlockOperation NSInvocationOperation"},
    {"NSOrderedSet", "NSMutableOrderedSet"},
    {"NSParagraphStyle", "NSMutableParagraphStyle"},
    {"NSPersistentStoreRequest", "NSFetchRequest"},
    {"NSPredicate", "NSComparisonPredicate NSCompoundPredicate"},
    {"NSPropertyDescription", "NSAttributeDescription NSRelationshipDescription"},
    {"NSRegularExpression", "NSDataDetector"},
    {"NSSet", "NSMutableSet"},
    {"NSStream", "NSInputStream NSOutputStream"},
    {"NSString", "NSMutableString"},
    {"NSURLRequest", "NSMutableURLRequest"},
    {"NSURLResponse", "NSHTTPURLResponse"},
    {"NSURLSessionDataTask", "NSURLSessionUploadTask"},
    {"NSURLSessionTask", "NSURLSessionDataTask NSURLSessionDownloadTask NSURLSessionStreamTask"},
    {"NSValue", "NSNumber"},
    // Core Animation
    {"CAAnimation", "CAAnimationGroup CAPropertyAnimation CATransition"},
    {"CABasicAnimation", "CASpringAnimation"},
    {"CALayer", "CAEmitterLayer CAGradientLayer CAMetalLayer CAReplicatorLayer CAScrollLayer CAShapeLayer "
                "CATextLayer CATiledLayer CATransformLayer"},
    {"CAPropertyAnimation", "CABasicAnimation CAKeyframeAnimation"},
    // UIKit
    {"UIBarItem", "UIBarButtonItem UITabBarItem"},
    {"UICollectionReusableView", "UICollectionViewCell"},
    {"UICollectionViewLayout", "UICollectionViewCompositionalLayout UICollectionViewFlowLayout"},
    {"UIControl", "UIButton UIDatePicker UIPageControl UIRefreshControl UISegmentedControl UISlider "
                  "UIStepper UISwitch UITextField"},
    {"UIGestureRecognizer", "UILongPressGestureRecognizer UIPanGestureRecognizer UIPinchGestureRecognizer "
                            "UIRotationGestureRecognizer UISwipeGestureRecognizer UITapGestureRecognizer"},
    {"UINavigationController", "UIImagePickerController"},
    {"UIPanGestureRecognizer", "UIScreenEdgePanGestureRecognizer"},
    {"UIPresentationController", "UIPopoverPresentationController"},
    {"UIResponder", "UIApplication UIScene UIView UIViewController"},
    {"UIScene", "UIWindowScene"},
    {"UIScrollView", "UICollectionView UITableView UITextView"},
    {"UIView",
     "UIActionSheet UIActivityIndicatorView UIAlertView UICollectionReusableView UIControl UIImageView "
     "UIInputView UILabel UINavigationBar UIPickerView UIProgressView UIScrollView UISearchBar UIStackView "
     "UITabBar UITableViewCell UITableViewHeaderFooterView UIToolbar UIVisualEffectView UIWebView UIWindow"},
    {"UIViewController", "UIActivityViewController UIAlertController UICollectionViewController "
                         "UINavigationController UIPageViewController UISearchController "
                         "UISplitViewController UITabBarController UITableViewController"},
    // AppKit
    {"NSActionCell", "NSButtonCell NSSegmentedCell NSSliderCell NSTextFieldCell"},
    {"NSButton", "NSPopUpButton NSStatusBarButton"},
    {"NSButtonCell", "NSMenuItemCell"},
    {"NSCell", "NSActionCell NSBrowserCell NSImageCell"},
    {"NSControl", "NSBrowser NSButton NSColorWell NSDatePicker NSImageView NSLevelIndicator NSMatrix "
                  "NSPathControl NSScroller NSSegmentedControl NSSlider NSStepper NSTableView NSTextField"},
    {"NSController", "NSObjectController NSUserDefaultsController"},
    {"NSImageRep", "NSBitmapImageRep NSPDFImageRep"},
    {"NSMenuItemCell", "NSPopUpButtonCell"},
    {"NSObjectController", "NSArrayController NSTreeController"},
    {"NSPanel", "NSColorPanel NSFontPanel NSSavePanel"},
    {"NSResponder", "NSApplication NSPopover NSView NSViewController NSWindow NSWindowController"},
    {"NSSavePanel", "NSOpenPanel"},
    {"NSTableView", "NSOutlineView"},
    {"NSText", "NSTextView"},
    {"NSTextField", "NSComboBox NSSearchField NSSecureTextField NSTokenField"},
    {"NSTextFieldCell", "NSComboBoxCell NSSearchFieldCell NSSecureTextFieldCell NSTableHeaderCell"},
    {"NSView", "NSBox NSClipView NSCollectionView NSControl NSOpenGLView NSProgressIndicator NSRulerView "
               "NSScrollView NSSplitView NSStackView NSTabView NSTableCellView NSTableHeaderView "
               "NSTableRowView NSText NSVisualEffectView"},
    {"NSViewController", "NSCollectionViewItem NSPageController NSSplitViewController NSTabViewController"},
    {"NSWindow", "NSPanel"},
};

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

const char *system_superclass(const char *name)
{
    if (has_word("NSObject NSProxy _TtCs12_SwiftObject SwiftObject", name))
        return NULL;
    for (size_t index = 0; index < G_N_ELEMENTS(families); index++)
        if (has_word(families[index][1], name))
            return families[index][0];
    return "NSObject";
}
